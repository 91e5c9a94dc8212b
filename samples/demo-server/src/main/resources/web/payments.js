'use strict';

const pause = millis => new Promise(resume => setTimeout(resume, millis));
const newKey = () => crypto.getRandomValues(new Uint32Array(3)).join('-');
const dollars = cents => '$' + (cents / 100).toFixed(2);

/** One column of the page: a payment's requests, their answers, and what the server charged. */
class Side {
  constructor(id, path) {
    this.view = document.getElementById(id);
    this.path = path;
  }

  newPayment() {
    this.key = newKey();
    this.view.querySelector('ol').replaceChildren();
  }

  /** Sends the payment and shows the answer. Returns its status, or 0 if it was lost. */
  async send({amount = 1200, bankMillis = 0, signal} = {}) {
    const line = this.view.querySelector('ol').appendChild(document.createElement('li'));
    line.textContent = 'sending…';
    try {
      const response = await fetch(this.path, {
        method: 'POST',
        headers: {'Content-Type': 'application/json', 'Idempotency-Key': this.key, 'X-Bank-Millis': bankMillis},
        body: JSON.stringify({amount, currency: 'USD', order: this.key}),
        signal,
      });
      const body = await response.json();
      const replayed = response.headers.has('Idempotent-Replayed');
      line.className = !response.ok ? 'refused' : replayed ? 'replay' : '';
      line.textContent = response.ok
        ? `${response.status} ${replayed ? 'replayed' : 'charged'} ${dollars(body.amount)}, payment ${body.id.slice(0, 8)}`
        : `${response.status} ${body.code}: ${body.title}`;
      return response.status;
    } catch {
      line.className = 'lost';
      line.textContent = 'no response: was the card charged?';
      return 0;
    }
  }

  async charges() {
    const all = await (await fetch('payments')).json();
    return all.filter(payment => payment.order === this.key);
  }

  async showTally() {
    const charges = await this.charges();
    const show = (name, text) => this.view.querySelector(name).textContent = text;
    show('.requests', this.view.querySelectorAll('li').length);
    show('.charges', charges.length);
    show('.total', `(${dollars(charges.reduce((sum, charge) => sum + charge.amount, 0))})`);
    this.view.classList.toggle('overcharged', charges.length > 1);
  }
}

const atOnce = (count, side) => Promise.all(Array.from({length: count}, () => side.send({bankMillis: 200})));

const experiments = {
  'pay': {
    lesson: 'One request, one charge. When nothing goes wrong the two sides are alike. Now press Retry.',
    run: side => side.send(),
  },
  'retry': {
    continues: true,
    lesson: 'The same key and the same request. Semel replays the first response, and the handler does not run.',
    run: side => side.send(),
  },
  'double-click': {
    lesson: 'The second click arrives while the first is still with the bank. Semel answers 409: ask again in a moment.',
    run: side => atOnce(2, side),
  },
  'burst': {
    lesson: 'Twenty copies race for one key and one wins. The rest get 409 while it runs, and its response afterwards.',
    run: side => atOnce(20, side),
  },
  'change': {
    continues: true,
    lesson: 'The same key with $99 is a bug in the client. A replay would be a lie, so Semel answers 422.',
    run: side => side.send({amount: 9900}),
  },
  'lose': {
    lesson: 'The card is charged, and the connection drops before the answer. The client can only retry; with Semel it learns what happened.',
    async run(side) {
      const connection = new AbortController();
      const first = side.send({bankMillis: 800, signal: connection.signal});
      for (let tries = 0; tries < 100 && !(await side.charges()).length; tries++) await pause(20);
      connection.abort();
      await first;
      do await pause(900); while (await side.send() === 409);
    },
  },
};

const sides = [new Side('on', 'payments'), new Side('off', 'unguarded/payments')];
const buttons = document.querySelectorAll('#experiments button');

async function tryOn(side, experiment) {
  if (!experiment.continues || !side.key) {
    side.newPayment();
    if (experiment.continues) await side.send();
  }
  await experiment.run(side);
  await side.showTally();
}

buttons.forEach(button => button.addEventListener('click', async () => {
  const lesson = document.getElementById('lesson');
  buttons.forEach(other => {
    other.disabled = true;
    other.ariaCurrent = other === button ? 'true' : null;
  });
  lesson.textContent = experiments[button.id].lesson;
  try {
    for (const side of sides) await tryOn(side, experiments[button.id]);
  } catch {
    lesson.textContent = 'The demo server does not answer. Is it still running?';
  } finally {
    buttons.forEach(other => other.disabled = false);
  }
}));
