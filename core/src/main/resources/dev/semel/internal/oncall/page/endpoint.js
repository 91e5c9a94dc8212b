// The calls to the Actuator endpoint, whose address is this page's without page/index.html.

// Made from the origin, because fetch refuses a URL that holds a password.
const root = location.origin + location.pathname.replace(/\/[^/]*\/[^/]*$/, '');

/** The endpoint did not do what it was asked. The status is 0 if it gave no answer. */
export class Refusal extends Error {
  constructor(status, detail) {
    super(detail);
    this.status = status;
  }
}

async function call(path, {headers, ...options} = {}) {
  let response;
  try {
    response = await fetch(root + path, {...options, headers: {Accept: 'application/json', ...headers}, redirect: 'manual'});
  } catch {
    throw new Refusal(0, options.method
      ? 'The server did not answer, so the change may have been made. Look at the run before you try again.'
      : 'The server does not answer.');
  }
  const status = response.type === 'opaqueredirect' ? 401 : response.status;
  const body = await response.json().catch(() => null);
  if (response.ok && body) return {body, headers: response.headers};
  throw new Refusal(status, body?.detail ?? {
    401: 'You are signed out. Reload the page to sign in.',
    403: 'You may not do this. If your session has ended, reload the page.',
  }[status] ?? `The server answered ${status}.`);
}

const pathOf = reference => '/' + encodeURIComponent(reference);

export const summary = async () => (await call('/summary')).body;

export const list = async after => (await call('?' + new URLSearchParams({limit: 50, after}))).body;

export async function find(reference) {
  if (!/^[\w-]{43}$/.test(reference)) throw new Refusal(400, "A reference is 43 letters, digits, '-' and '_'.");
  return (await call(pathOf(reference))).body;
}

/** Makes a change, and returns whether it took effect. */
export async function change(reference, method, path, members) {
  const {headers} = await call('/summary');
  const csrfHeader = headers.get('Semel-Csrf-Header');
  const send = async token => Object.values((await call(pathOf(reference) + path, {
    method,
    headers: {
      'Content-Type': 'application/json',
      // The application's guarded paths may cover the endpoint, where an equal request with no key would be a duplicate.
      'Idempotency-Key': crypto.getRandomValues(new Uint32Array(4)).join('-'),
      ...(csrfHeader && {[csrfHeader]: token}),
    },
    body: method === 'POST' ? JSON.stringify(members) : undefined,
  })).body)[0];
  try {
    return await send(headers.get('Semel-Csrf-Token'));
  } catch (refusal) {
    // Spring Security, when set up for a single-page application, takes only the token in its cookie.
    const cookie = document.cookie.match(/(?:^|; )XSRF-TOKEN=([^;]+)/)?.[1];
    if (csrfHeader && cookie && [401, 403].includes(refusal.status)) return send(cookie);
    throw refusal;
  }
}
