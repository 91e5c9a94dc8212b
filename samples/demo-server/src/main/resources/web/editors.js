// The second half: two editors change one product, and the conclusion is drawn from what is left of their changes.

import {ask, newKey, oneAtATime, pause, refusal} from './common.js';

// Each visit has a product of its own, so that nobody waits for another visitor's lock.
const product = 'products/visit-' + newKey();
const log = document.getElementById('edits');
const describe = ({price, stock}) => `price ${price}, stock ${stock}`;
let refusals;

/** An answer after which the editors cannot go on. */
class Stop extends Error {}

class Editor {
  constructor(name, change) {
    this.name = name;
    this.change = change;
  }

  /** Any refusal but the one with this code stops the experiment. */
  async request(words, path, options, tolerated) {
    await pause(120);
    const answer = await ask(product + path, options);
    const said = `${this.name} ${words}: ${!answer.ok ? refusal(answer)
      : `${answer.status} ${answer.body.name ? describe(answer.body) : 'locked for ' + this.name}`}`;
    log.append(Object.assign(document.createElement('li'), {textContent: said, className: `${this.name} ${answer.ok ? '' : 'refused'}`}));
    log.scrollTop = log.scrollHeight;
    if (!answer.ok && (!tolerated || answer.body.code !== tolerated)) throw new Stop(said);
    if (!answer.ok) refusals.push(answer.status);
    return answer;
  }

  async read() {
    const {body, headers} = await this.request('reads', '');
    this.copy = body;
    this.tag = headers.get('ETag');
  }

  /** The request has a key, and is kept until it is answered. If its answer is lost, sending it again gives the token. */
  async lock(tolerated) {
    this.unanswered = {method: 'POST', headers: {'Idempotency-Key': newKey()}};
    this.token = (await this.request('asks for the lock', '/edit-lock', this.unanswered, tolerated)).body.lockToken;
    this.unanswered = undefined;
    return Boolean(this.token);
  }

  /** A save that succeeds frees the lock. */
  async save(headers, tolerated) {
    const {ok} = await this.request('saves', '', {
      method: 'PUT',
      headers: {'Content-Type': 'application/json', 'Idempotency-Key': newKey(), ...headers},
      body: JSON.stringify({...this.copy, ...this.change(this.copy)}),
    }, tolerated);
    if (ok) this.token = undefined;
    return ok;
  }

  /** The request outlives the page. A token is kept until its lock is known to be free. */
  async unlock() {
    if (this.unanswered) {
      const {status, body} = await ask(product + '/edit-lock', this.unanswered);
      if (status && status < 500 && status !== 409) [this.token, this.unanswered] = [body.lockToken];
    }
    if (!this.token) return;
    const {status} = await ask(product + '/edit-lock', {method: 'DELETE', headers: {'X-Lock-Token': this.token}, keepalive: true});
    if (status && status < 500) this.token = undefined;
  }
}

const ann = new Editor('Ann', ({price}) => ({price: price + 100}));
const bob = new Editor('Bob', ({stock}) => ({stock: stock + 5}));
const unlockAll = () => Promise.all([ann.unlock(), bob.unlock()]);

const collisions = {
  async blind() {
    await ann.read();
    await bob.read();
    await ann.save({'If-Match': '*'});
    await bob.save({'If-Match': '*'});
  },
  async version() {
    await ann.read();
    await bob.read();
    await ann.save({'If-Match': ann.tag});
    if (await bob.save({'If-Match': bob.tag}, 'precondition-failed')) return;
    await bob.read();
    await bob.save({'If-Match': bob.tag});
  },
  async lock() {
    await ann.lock();
    await ann.read();
    const bobHasIt = await bob.lock('locked');
    await ann.save({'X-Lock-Token': ann.token});
    if (!bobHasIt) await bob.lock();
    await bob.read();
    await bob.save({'X-Lock-Token': bob.token});
  },
};

async function conclusion() {
  const now = await ask(product);
  if (!now.ok) return `The product cannot be read: ${refusal(now)}`;
  const lost = [
    now.body.price !== ann.copy.price + 100 && 'Ann\'s price',
    now.body.stock !== bob.copy.stock + 5 && 'Bob\'s stock',
  ].filter(Boolean);
  return [
    refusals.includes(412) && 'Bob\'s first save named a version that was gone, so he read again.',
    refusals.includes(423) && 'Bob learnt of Ann\'s lock before he typed anything, and her save freed it.',
    !refusals.length && 'Both saves were told 200.',
    `The product has ${describe(now.body)}:`,
    lost.length ? `${lost.join(' and ')} did not last. That is a lost update.` : 'both changes stand.',
  ].filter(Boolean).join(' ');
}

const moral = document.getElementById('moral');
document.getElementById('product').textContent = '/' + product;
addEventListener('pagehide', unlockAll);

oneAtATime(document.querySelectorAll('#collisions button'), {
  async start(id) {
    moral.textContent = 'They are editing…';
    log.replaceChildren();
    refusals = [];
    try {
      await unlockAll();
      await collisions[id]();
      moral.textContent = await conclusion();
    } catch (stop) {
      if (!(stop instanceof Stop)) throw stop;
      moral.textContent = `The editors had to stop. ${stop.message}`;
      await unlockAll();
    }
  },
});
