// The calls to the API, whose address is this page's without page/index.html.

// Made from the origin, because fetch refuses a URL that holds a password.
const root = location.origin + location.pathname.replace(/\/[^/]*\/[^/]*$/, '');

const MOST_AT_ONCE = 1000;
const BATCH = 200;
const PATIENCE_MILLIS = 60_000;
const TOO_LONG = 'The search is too long for the server. Paste fewer keys at once.';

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
    response = await fetch(root + path, {
      ...options, headers: {Accept: 'application/json', ...headers}, redirect: 'manual', signal: AbortSignal.timeout(PATIENCE_MILLIS),
    });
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
  }[status] ?? ([400, 414, 431].includes(status) && path.length > 4000 ? TOO_LONG : `The server answered ${status}.`));
}

const pathOf = reference => '/' + encodeURIComponent(reference);

export const summary = async () => (await call('/summary')).body;

export const list = async (filter, after = '', limit = 50) => (await call('?' + new URLSearchParams({...filter, limit, after}))).body;

/** Every run that the filter picks. */
export async function listAll(filter) {
  const runs = [];
  for (let after = ''; after !== undefined;) {
    const page = await list(filter, after, MOST_AT_ONCE);
    runs.push(...page.records);
    after = page.next;
  }
  return runs;
}

export const exportUrl = filter => `${root}/export/unsettled.csv?${new URLSearchParams(filter)}`;

export const find = async reference => (await call(pathOf(reference))).body;

/** Acts on the runs as they were seen. Each result has a reference, and a reason if it was refused. */
export async function change(runs, action, members) {
  if (runs.length === 1) {
    const [{reference, version}] = runs;
    return [{reference, ...await post(`${pathOf(reference)}/${action}`, {...members, version})}];
  }
  const results = [];
  for (let from = 0; from < runs.length; from += BATCH) {
    const batch = runs.slice(from, from + BATCH);
    try {
      results.push(...(await post('/all/' + action, {...members, runs: batch.map(run => `${run.reference}:${run.version}`).join()})).results);
    } catch (refusal) {
      if (!results.length) throw refusal;
      const reasonAt = index => index < BATCH ? refusal.message : 'It was not tried.';
      return results.concat(runs.slice(from).map(({reference}, index) => ({reference, reason: reasonAt(index)})));
    }
  }
  return results;
}

async function post(path, members) {
  const {headers} = await call('/summary');
  const csrfHeader = headers.get('Semel-Csrf-Header');
  const send = async token => (await call(path, {
    method: 'POST',
    headers: {
      'Content-Type': 'application/json',
      // The application's guarded paths may cover the endpoint, where an equal request with no key would be a duplicate.
      'Idempotency-Key': crypto.getRandomValues(new Uint32Array(4)).join('-'),
      ...(csrfHeader && {[csrfHeader]: token}),
    },
    body: JSON.stringify(members),
  })).body;
  try {
    return await send(headers.get('Semel-Csrf-Token'));
  } catch (refusal) {
    // Spring Security, when set up for a single-page application, takes only the token in its cookie.
    const cookie = document.cookie.match(/(?:^|; )XSRF-TOKEN=([^;]+)/)?.[1];
    if (csrfHeader && cookie && [401, 403].includes(refusal.status)) return send(cookie);
    throw refusal;
  }
}
