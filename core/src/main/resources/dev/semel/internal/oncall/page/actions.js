// What an operator can do to a run. An action's id is its name in the API, unless it has a path.

const json = {name: 'result', label: 'Result as JSON, or null if it returns nothing', tag: 'textarea', required: true};

const resolveRequest = {
  id: 'resolve', verb: 'Resolve', when: 'The work was done. Give retries their response.',
  question: 'Resolve', done: 'Resolved',
  effect: 'Every retry will get this response, and the handler will not run.',
  fields: [
    {name: 'status', label: 'Status', inputMode: 'numeric', required: true},
    {name: 'body', label: 'Body (optional)', tag: 'textarea'},
    {name: 'contentType', label: 'Content type of the body', value: 'application/json'},
    {name: 'location', label: 'Location header (optional)'},
  ],
  preview: ({status, body, contentType, location}) =>
    [`HTTP ${status ?? '…'}`, location && 'Location: ' + location, body && `Content-Type: ${contentType ?? 'application/json'}\n\n${body}`]
      .filter(Boolean).join('\n'),
};
const resolveOperation = {
  id: 'resolve-operation', path: 'resolve', verb: 'Resolve', when: 'The work was done. Give later calls their result.',
  question: 'Resolve', done: 'Resolved',
  effect: 'Every later call with its key will get this result, and none of its work will run.',
  fields: [json],
  preview: ({result}) => result ?? '…',
};
const resume = {
  id: 'resume', verb: 'Resume', when: 'What stopped the run is mended. Try again now.',
  question: 'Resume', done: 'Queued to resume',
  effect: 'A node will run it again, with a new round of tries. Steps that are done are skipped.',
};
const erase = {
  id: 'erase', verb: 'Erase', when: 'Drop the stored response or result, and keep the key.', risky: true,
  question: 'Erase the stored response of', done: 'Erased',
  effect: 'It cannot be brought back. A retry will neither get it nor run.',
};
const forget = {
  id: 'forget', verb: 'Forget', when: 'Nothing was done, or it was undone. Free the key.', risky: true,
  question: 'Forget', done: 'Forgotten',
  effect: 'The next retry will run all of the work again. If any of it was done, or the old run is still alive, it is done twice.',
};

const forgetSettled = {
  id: 'forget-settled', verb: 'Forget though settled', when: 'The work was done, and you want it done again.', risky: true,
  question: 'Have the work done again for', done: 'Forgotten',
  effect: 'This run is settled. Its next retry will do all of the work a second time.',
};
const cancel = {
  id: 'cancel-run', path: 'cancel', verb: 'Cancel and undo', when: 'The run should not go on. Undo the steps that are done.', risky: true,
  question: 'Cancel and undo', done: 'Queued to be undone',
  effect: 'Its steps will be undone, the last one first. Then every retry is told that it was cancelled.',
};

export const isOpen = step => step.state === 'in-doubt' || step.state === 'started';

export function runActions(run) {
  if (run.state === 'running') return [];
  // A record of format 1 does not say whether it is a request's or an operation's.
  const resolves = run.operation ? [resolveOperation] : run.route ? [resolveRequest]
    : [{...resolveRequest, verb: 'Resolve request'}, {...resolveOperation, verb: 'Resolve operation'}];
  const corrections = resolves.map(action => ({
    ...action, verb: 'Correct', question: 'Correct the resolution of', done: 'Corrected', when: 'The resolution is wrong. Replace it.', values: run.resolution,
  }));
  return [
    ...(run.steps && run.operation ? [resume] : []),
    ...(run.cause ? resolves : run.resolution ? corrections : []),
    ...(run.steps && run.cause ? [cancel] : []),
    ...(run.hasResult ? [erase] : []),
    run.cause ? forget : forgetSettled,
  ];
}

/** The actions that fit every one of the runs. */
export const commonActions = runs => [resume, resolveRequest, resolveOperation, cancel, forget]
  .filter(action => runs.every(run => runActions(run).some(({id}) => id === action.id)));

/** A step that was given up needs a decision only while it holds up its run. */
export const stepActions = (run, step) => run.state !== 'lapsed' || !(isOpen(step) || (step.state === 'given-up' && step.name === run.failedStep)) ? [] : [{
  id: 'resolve-step', verb: 'It was done', members: {step: step.name},
  question: `Settle the step "${step.name}" as done in`, done: 'Step settled as done',
  effect: 'The run will go on with this result, and the step will not run.',
  fields: [json],
}, {
  id: 'forget-step', verb: 'It was not done', members: {step: step.name}, risky: true,
  question: `Settle the step "${step.name}" as not done in`, done: 'Step settled as not done',
  effect: 'The step will run again, unless you cancel the run. Confirm only when the old call can no longer land, or it is done twice.',
}];
