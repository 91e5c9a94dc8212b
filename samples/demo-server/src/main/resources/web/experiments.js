// The buttons of the first half. Each says what it sends, and then draws its conclusion from what came back.

import {ask, oneAtATime, pause, refusal} from './common.js';
import {count, dollars, hasPayment, newPayment, off, on, wasRestarted} from './payments.js';

const PATIENCE_MILLIS = 20000;
const STEPS = 'An order has four steps: enter it in the ledger, charge the card, settle the entry, and announce it.';
const many = (number, noun) => `${number} ${noun}${number === 1 ? '' : 's'}`;
const atOnce = (copies, side) => Promise.all(Array.from({length: copies}, () => side.send({headers: {'X-Bank-Millis': 200}})));

/** Asks until the answer is true, and returns false if it never is. */
async function waitFor(question, millis) {
  for (const end = Date.now() + PATIENCE_MILLIS; Date.now() < end; await pause(millis)) {
    if (await question()) return true;
  }
  return false;
}

/** Sends a request, and hangs up once the server has got as far as this. Returns whether it was left without an answer. */
async function sendAndHangUp(side, headers, isFarEnough) {
  const connection = new AbortController();
  let answered = false;
  const sent = side.send({headers, signal: connection.signal}).finally(() => answered = true);
  await waitFor(async () => answered || await isFarEnough(), 50);
  connection.abort();
  return (await sent).abandoned;
}

function retryUntilAnswered(side) {
  side.note('the client retries', 'retry');
  return waitFor(async () => (await side.send()).status !== 409, 1000);
}

/** Shows what the server has done for the order since the last call, and returns all of it. */
async function followSteps(side) {
  const {ok, body, headers} = await ask('orders/' + side.order());
  if (!ok) return side.steps;
  // After a restart the server's list begins again.
  const news = body.slice(side.stepsListed[headers.get('X-Process')] ?? 0);
  side.stepsListed[headers.get('X-Process')] = body.length;
  news.forEach(({node, step, ending}) => side.note(
    ending === 'crashed' ? `node ${node} crashes` : `node ${node}: ${step} ${ending}`, `step ${ending}`));
  return side.steps = [...side.steps, ...news];
}

/** Shows the steps that led to the latest answer, above it. */
async function explainAnswer(side) {
  const answer = side.log.lastElementChild;
  await followSteps(side);
  side.log.append(answer);
}

const stepsThat = (ending, steps) => steps.filter(step => step.ending === ending).map(step => step.step);

const experiments = {
  'pay': {intro: 'Sending one payment under a new key…', run: side => side.send()},
  'retry': {intro: 'Sending the same request under the same key…', continues: true, run: side => side.send()},
  'double-click': {intro: 'Sending the payment twice, while the bank is slow…', run: side => atOnce(2, side)},
  'burst': {intro: 'Twenty copies are racing for one key…', run: side => atOnce(20, side)},
  'change': {intro: 'Sending $99 under the key of the $12 payment…', continues: true, run: side => side.send({amount: 9900})},
  'lose': {
    intro: 'The connection will drop between the charge and its answer, and the client will retry…',
    async run(side) {
      const isCharged = () => count().then(() => side.charges?.length);
      if (!await sendAndHangUp(side, {'X-Bank-Millis': 800}, isCharged)) return;
      await pause(900);
      await retryUntilAnswered(side);
    },
  },
  'crash': {
    intro: `${STEPS} Node A will crash after the charge…`,
    resource: 'orders',
    together: true,
    async run(side) {
      const hasCrashed = async () => stepsThat('crashed', await followSteps(side)).length;
      if (!await sendAndHangUp(side, {'X-Crash': 'after-charge'}, hasCrashed)) return;
      // Both clients wait for as long as the guarded order needs, to show that it finishes with no retry.
      await waitFor(async () => stepsThat('ran', side === on ? await followSteps(on) : on.steps).includes('announce')
        || !on.answers[0].abandoned && on.answers[0].status !== undefined || !on.charges, 100);
      side.stepsBeforeRetry = side.steps;
      await pause(300);
      await retryUntilAnswered(side);
      await explainAnswer(side);
    },
  },
  'refuse': {
    intro: 'The goods will turn out to be sold out, after the card is charged…',
    resource: 'orders',
    soldOut: true,
    async run(side) {
      await side.send();
      await explainAnswer(side);
    },
  },
};

/** What went otherwise than an experiment means it to, in the latest answers. */
function mishap(latest) {
  const expected = answer => answer.ok || answer.abandoned || ['in-progress', 'key-reused', 'sold-out'].includes(answer.body.code);
  const odd = latest.find(answer => !expected(answer));
  if (odd?.status === 0) return 'The demo server did not answer. Is it still running?';
  if (odd) return `The guarded side answered ${refusal(odd)}`;
  if (!on.charges) return 'The charges cannot be counted, as GET /payments does not answer.';
}

function crashStory() {
  const resumed = (on.stepsBeforeRetry ?? []).filter(step => step.node === 'B');
  if (!resumed.length) return 'No node was seen to resume the order before the client retried.';
  return `${STEPS} Node A crashed after the charge. Node B found the order by itself, `
    + `skipped ${stepsThat('skipped', resumed).join(' and ') || 'nothing'}, and ran ${stepsThat('ran', resumed).join(' and ') || 'nothing'}. `
    + 'Only then did the client, which had no answer, retry.';
}

function restartStory() {
  return on.charges.length > 1
    ? 'The server was restarted, and its memory store forgot the key, so the guarded side charged again. Start the demo with --store on Redis or PostgreSQL.'
    : 'The server was restarted during this payment.';
}

const refundStory = () => 'The goods were sold out after the charge. '
  + `With the guard, the order's undo made ${many(on.refunds.length, 'refund')}. Without it there ${off.refunds.length ? 'was one too' : 'was none'}.`;

function conclusion(id, latest) {
  const times = test => latest.filter(test).length;
  const busy = times(answer => answer.body.code === 'in-progress');
  const replayed = times(answer => answer.replayed);
  return mishap(latest) ?? [
    id === 'crash' && crashStory(),
    id === 'refuse' && refundStory(),
    wasRestarted() && restartStory(),
    id !== 'crash' && times(answer => answer.abandoned) && 'The client got no answer to its first request, so it retried.',
    id === 'pay' && latest.length > 1 && `Your ${latest.length} clicks were one payment, so they sent one key.`,
    busy && `Semel answered 409 to ${many(busy, 'request')} that came while the first was still running.`,
    replayed && `Semel replayed the stored response to ${many(replayed, 'request')}, and ran nothing.`,
    times(answer => answer.body.code === 'key-reused') && 'The key belongs to another amount, so Semel answered 422: a replay would be a lie.',
    `In all, ${many(on.answers.length, 'request')} made ${many(on.charges.length, 'charge')} with the guard, and ${off.charges.length} without.`,
    id === 'pay' && latest.length === 1 && 'Now press Retry.',
  ].filter(Boolean).join(' ');
}

const lesson = document.getElementById('lesson');
let earlierAnswers;

async function run({run, together}) {
  if (together) await Promise.all([run(on), run(off)]);
  else for (const side of [on, off]) await run(side);
  await count();
}

oneAtATime(document.querySelectorAll('#experiments button'), {
  async start(id) {
    const experiment = experiments[id];
    lesson.textContent = experiment.intro;
    await count();
    const goesOn = experiment.continues && hasPayment();
    earlierAnswers = goesOn ? on.answers.length : 0;
    if (!goesOn) {
      newPayment(experiment);
      on.stepsBeforeRetry = undefined;
      if (experiment.continues) await run(experiments.pay);
    }
    await run(experiment);
  },
  // A key belongs to the payment and not to the click, so a double click sends one key twice, as a real checkout should.
  pressedAgain: id => id === 'pay' && run(experiments.pay),
  finish: id => lesson.textContent = conclusion(id, on.answers.slice(earlierAnswers)),
});
