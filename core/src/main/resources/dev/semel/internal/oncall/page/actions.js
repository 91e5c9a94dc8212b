// What an operator can do to a run, and the dialog that confirms it.

import {change} from './endpoint.js';

const json = {name: 'result', label: 'Result as JSON, or null if it returns nothing', tag: 'textarea', required: true};

const resolveRequest = {
  id: 'resolve', verb: 'Resolve', when: 'The work was done. Give retries their response.',
  question: 'Resolve this request?', done: 'Resolved',
  effect: 'Every retry will get this response, and the handler will not run.',
  fields: [
    {name: 'status', label: 'Status', inputMode: 'numeric', required: true},
    {name: 'body', label: 'Body (optional)', tag: 'textarea'},
    {name: 'contentType', label: 'Content type of the body', value: 'application/json'},
    {name: 'location', label: 'Location header (optional)'},
  ],
};
const resolveOperation = {
  id: 'resolve-operation', verb: 'Resolve', when: 'The work was done. Give later calls their result.',
  question: 'Resolve this operation?', done: 'Resolved',
  effect: 'Every later call with its key will get this result, and none of its work will run.',
  fields: [json],
};
const resume = {
  id: 'resume', verb: 'Resume', when: 'What stopped the run is mended. Try again now.', path: '/resume',
  question: 'Resume this run?', done: 'Queued to resume',
  effect: 'A node will run it again, with a new round of tries. Steps that are done are skipped.',
};
const erase = {
  id: 'erase', verb: 'Erase', when: 'Drop the stored response or result, and keep the key.', path: '/erase', risky: true,
  question: 'Erase the stored response?', done: 'Erased',
  effect: 'It cannot be brought back. A retry will neither get it nor run.',
};
const forget = {
  id: 'forget', verb: 'Forget', when: 'Nothing was done, or it was undone. Free the key.', method: 'DELETE', risky: true,
  question: 'Forget this record?', done: 'Forgotten',
  effect: 'The next retry will run all of the work again. If any of it was done, or the old run is still alive, it is done twice.',
};

export function runActions(run) {
  if (run.state === 'running') return [];
  // A record of format 1 does not say whether it is a request's or an operation's.
  const resolves = run.operation ? [resolveOperation] : run.route ? [resolveRequest]
    : [{...resolveRequest, verb: 'Resolve request'}, {...resolveOperation, verb: 'Resolve operation'}];
  return [
    ...(run.steps && run.operation ? [resume] : []),
    ...(run.cause ? resolves : []),
    ...(run.state === 'completed' ? [erase] : []),
    forget,
  ];
}

export const stepActions = (run, step) => run.state !== 'lapsed' || step.state !== 'in-doubt' ? [] : [{
  id: 'resolve-step', verb: 'It was done', path: '/resolve-step', members: {step: step.name},
  question: `Was the step "${step.name}" done?`, done: 'Step settled as done',
  effect: 'The run will go on with this result, and the step will not run.',
  fields: [json],
}, {
  id: 'forget-step', verb: 'It was not done', path: '/forget-step', members: {step: step.name}, risky: true,
  question: `Run the step "${step.name}" again?`, done: 'Step settled as not done',
  effect: 'The step will run again. Confirm only when the old call can no longer land, or it is done twice.',
}];

const dialog = document.querySelector('dialog');
const form = dialog.querySelector('form');
const part = id => document.getElementById(id);

part('cancel').onclick = () => dialog.close();
// The second half of a double click that opened the dialog is no confirmation.
part('confirm').onclick = event => event.detail <= 1;

export const isConfirming = () => dialog.open;

function field({label, tag = 'input', ...properties}) {
  const wrapper = document.createElement('label');
  wrapper.append(label, Object.assign(document.createElement(tag), {spellcheck: false, autocomplete: 'off'}, properties));
  return wrapper;
}

/** Asks, makes the change, and then calls back with whether it took effect. */
export function confirm(action, run, whenAnswered) {
  part('question').textContent = action.question;
  part('subject').textContent = run.reference;
  part('effect').textContent = action.effect;
  part('fields').replaceChildren(...(action.fields ?? []).map(field));
  part('refusal').textContent = '';
  part('confirm').textContent = action.verb;
  part('confirm').className = action.risky ? 'risky' : 'primary';
  let sending = false;
  form.onsubmit = async event => {
    event.preventDefault();
    if (sending) return;
    sending = true;
    const typed = Object.fromEntries([...new FormData(form)].filter(([, value]) => value !== ''));
    try {
      const tookEffect = await change(run.reference, action.method ?? 'POST', action.path ?? '', {...action.members, ...typed});
      dialog.close();
      whenAnswered(tookEffect);
    } catch (refusal) {
      part('refusal').textContent = refusal.message;
      if (!dialog.open) dialog.showModal();
    } finally {
      sending = false;
    }
  };
  dialog.showModal();
}
