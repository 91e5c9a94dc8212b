// The two sides of the page: a payment's requests, their answers, and what the server says it has charged.

import {ask, newKey, pause, refusal} from './common.js';

export const dollars = cents => '$' + (cents / 100).toFixed(2);

const sum = payments => payments.reduce((total, {amount}) => total + amount, 0);

const keys = [];
/** Every payment that the server has listed or answered with, by id. Its own list does not outlast a restart. */
const known = new Map();
let process;
let restarts = 0;

class Side {
  constructor(id, prefix) {
    this.id = id;
    this.prefix = prefix;
    this.view = document.getElementById(id);
    this.log = this.view.querySelector('ol');
    this.answers = [];
    this.charges = [];
    this.refunds = [];
  }

  /** Both sides charge through one bank, so this tells their charges apart. */
  order(key = keys.at(-1)) {
    return `guard-${this.id}-${key}`;
  }

  show(selector, text) {
    this.view.querySelector(selector).textContent = text;
  }

  begin({resource = 'payments', soldOut}) {
    this.path = this.prefix + resource;
    this.soldOut = soldOut;
    this.steps = [];
    this.stepsListed = {};
    this.refunds = [];
    this.answers = [];
    this.charges = [];
    this.log.replaceChildren();
    this.show('h2 code', 'POST /' + this.path);
    this.showTally();
  }

  note(text, className = '') {
    return this.log.appendChild(Object.assign(document.createElement('li'), {textContent: text, className}));
  }

  /** Sends the payment under its key, and shows the answer. */
  async send({amount = 1200, headers, signal} = {}) {
    const answer = {};
    const order = this.order();
    const line = this.note('sending…', 'lost');
    this.answers.push(answer);
    this.showTally();
    Object.assign(answer, await ask(this.path, {
      method: 'POST',
      headers: {'Content-Type': 'application/json', 'Idempotency-Key': keys.at(-1), ...headers},
      body: JSON.stringify({amount, currency: 'USD', order, soldOut: this.soldOut}),
      priority: 'low',
      signal,
    }));
    if (answer.ok) known.set(answer.body.id, {...answer.body, order});
    answer.replayed = answer.headers.has('Idempotent-Replayed');
    answer.abandoned = !answer.status && signal?.aborted;
    line.className = !answer.status ? 'lost' : !answer.ok ? 'refused' : answer.replayed ? 'replay' : '';
    line.textContent = answer.ok
      ? `${answer.status} ${answer.replayed ? 'replayed' : 'charged'} ${dollars(answer.body.amount)}, payment ${answer.body.id.slice(0, 8)}`
      : answer.status ? refusal(answer) : 'no response: was the card charged?';
    this.log.append(line);
    this.foldIntoTwin(line);
    await count();
    return answer;
  }

  /** Equal answers in a row become one line with their number. */
  foldIntoTwin(line) {
    const twin = [...this.log.children].findLast(other => other !== line && other.className !== 'lost');
    if (twin?.textContent !== line.textContent) return;
    twin.dataset.times = Number(twin.dataset.times ?? 1) + 1;
    line.remove();
  }

  showTally() {
    this.show('.requests', this.answers.length);
    this.show('.charges', this.charges?.length ?? '?');
    this.show('.total', this.charges ? `(${dollars(sum(this.charges))}${this.refunds.length ? `, ${dollars(-sum(this.refunds))} refunded` : ''})` : '');
    this.view.classList.toggle('overcharged', this.charges?.length - this.refunds.length > (this.soldOut ? 0 : 1));
  }

  countIn(payments) {
    const orders = new Set(keys.map(key => this.order(key)));
    const own = payments?.filter(payment => keys.length && payment.order === this.order());
    this.charges = own?.filter(payment => payment.amount > 0);
    this.refunds = own?.filter(payment => payment.amount < 0) ?? [];
    this.show('.all', payments?.filter(payment => orders.has(payment.order) && payment.amount > 0).length ?? '?');
    this.showTally();
  }
}

export const on = new Side('on', '');
export const off = new Side('off', 'unguarded/');
export const hasPayment = () => keys.length > 0;

/** Whether the server was restarted during this payment. */
export const wasRestarted = () => restarts > 0;

export function newPayment(kind) {
  restarts = 0;
  keys.push(newKey());
  document.getElementById('key').textContent = keys.at(-1);
  [on, off].forEach(side => side.begin(kind));
}

let asked = 0;
let shown = 0;

/** Sets every counter from the server's list. An answer that a later one has overtaken is dropped. */
export async function count() {
  const turn = ++asked;
  const {ok, body, headers} = await ask('payments', {priority: 'high'});
  if (turn < shown) return;
  shown = turn;
  if (ok) {
    if (process && process !== headers.get('X-Process') && hasPayment()) {
      restarts++;
      [on, off].forEach(side => side.note('the server was restarted', 'step crashed'));
    }
    process = headers.get('X-Process');
    body.forEach(payment => known.set(payment.id, payment));
  }
  [on, off].forEach(side => side.countIn(ok ? [...known.values()] : undefined));
  document.getElementById('listed').textContent = ok ? body.length : '?';
}

/** Other tabs pay too, and a charge is made before its answer comes. */
async function countForever() {
  for (let tick = 0; ; tick++) {
    const waiting = [...on.answers, ...off.answers].some(answer => answer.status === undefined);
    if (!document.hidden && (waiting || tick % 10 === 0)) await count();
    await pause(200);
  }
}

countForever();
