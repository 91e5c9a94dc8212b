// What both halves of the page use.

export const pause = millis => new Promise(resume => setTimeout(resume, millis));
export const newKey = () => crypto.getRandomValues(new BigUint64Array(1))[0].toString(16);

/** Sends a request. The answer's status is 0 if none came. */
export async function ask(path, options) {
  try {
    const response = await fetch(path, {cache: 'no-store', ...options});
    const text = await response.text();
    const body = response.headers.get('Content-Type')?.includes('json') ? JSON.parse(text) : {};
    return {status: response.status, ok: response.ok, headers: response.headers, body};
  } catch {
    return {status: 0, ok: false, headers: new Headers(), body: {}};
  }
}

/** A refusal in the server's own words, with the wait that it asks for. */
export function refusal({status, headers, body}) {
  if (!status) return 'no response.';
  const wait = headers.get('Retry-After');
  return `${status} ${body.code ?? 'error'}: ${body.detail ?? 'The server gave no reason.'}${wait ? ` Wait ${wait} s.` : ''}`;
}

const DOUBLE_CLICK_MILLIS = 600;

/**
 * Runs one of a group's buttons at a time. Busy buttons are only marked as such, because a disabled one loses the focus.
 * The second press of a double click starts nothing: it goes to pressedAgain, and the group stays busy until that ends.
 */
export function oneAtATime(buttons, {start, pressedAgain = () => {}, finish = () => {}}) {
  let pending = 0;
  let last = {};
  const mark = () => buttons.forEach(button => button.setAttribute('aria-disabled', pending > 0));
  buttons.forEach(button => button.addEventListener('click', async event => {
    const again = last.button === button && (pending || event.detail > 1 || event.timeStamp - last.time < DOUBLE_CLICK_MILLIS);
    if (pending && !again) return;
    last = {button, time: event.timeStamp};
    buttons.forEach(other => other.setAttribute('aria-current', other === button));
    pending++;
    mark();
    try {
      await (again ? pressedAgain : start)(button.id);
      if (pending === 1) finish(button.id);
    } finally {
      pending--;
      mark();
    }
  }));
}
