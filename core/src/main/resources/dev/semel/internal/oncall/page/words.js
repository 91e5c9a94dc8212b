// Puts a run into words, and words into elements. Stored text only ever becomes text nodes.

import {isOpen, runActions} from './actions.js';

export const one = selector => document.querySelector(selector);

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const sentence = words => words && words[0].toUpperCase() + words.slice(1);
export const count = runs => runs === 1 ? '1 run' : `${runs.toLocaleString('en')} runs`;
export const time = instant => instant ? instant.replace('T', ' ').replace(/(\.\d+)?Z$/, ' UTC') : 'Not recorded';
export const nameOf = run => run.operation ?? run.endpoint ?? run.route;
export const stateOf = (step, run) => isOpen(step) && run.state === 'running' ? 'begun' : step.state.replace('-', ' ');

export function age(instant) {
  const seconds = Math.max(0, (Date.now() - Date.parse(instant)) / 1000);
  const [size, unit] = [[86400, 'days'], [3600, 'h'], [60, 'min']].find(([size]) => seconds >= 2 * size) ?? [1, 's'];
  return `${Math.floor(seconds / size)} ${unit}`;
}

const inDoubt = run => run.steps?.find(step => step.state === 'in-doubt');

export function waitsFor(run) {
  if (run.state === 'running') return 'Its node';
  if (run.resumesByItself) return 'Its next try';
  return run.steps && !run.operation && !inDoubt(run) ? 'A retry' : 'An operator';
}

/** What retries get of a run that an operator has resolved. */
export const resolutionOf = run => run.resolution && runActions(run).find(action => action.preview)?.preview(run.resolution);

export function standing(run) {
  if (run.state === 'running') return 'A node is at work on this run, so it cannot be changed.';
  if (!run.cause) {
    if (run.resolution) return 'An operator has resolved this run.';
    return run.hasResult ? 'This run is settled.' : 'This run is settled. Its response is erased, or was too large to store.';
  }
  if (run.resumesByItself) return 'A node will resume this run by itself.';
  if (inDoubt(run)) return 'The run cannot go on until you find out what the step in doubt did.';
  if (run.steps && run.operation) return 'No node will try this run again until it is resumed.';
  if (run.steps) {
    return 'This request only waits for its client\'s retry. If it called an operation that is not in the list, that has finished. '
      + 'If no retry comes, check that the handler had nothing more to do, and resolve the request.';
  }
  return (run.state === 'completed' ? run.hasResult ? 'Retries get the stored server error. ' : 'The stored server error is erased. ' : 'Retries get outcome-unknown. ')
    + 'Look the derived key up at your provider, or the work in your database, and then settle the run.';
}
