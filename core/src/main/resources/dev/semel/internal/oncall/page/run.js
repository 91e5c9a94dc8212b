// Draws one run.

import {runActions, stepActions} from './actions.js';
import {listLink, place} from './place.js';
import {element, nameOf, one, resolutionOf, sentence, standing, stateOf, time} from './words.js';

export function drawRun(run, readOnly, button) {
  one('#back').href = listLink();
  one('#run h1').textContent = run?.operation ? 'Operation ' + run.operation : run?.route ? 'Request ' + nameOf(run) : 'Record';
  one('#standing').textContent = run ? standing(run) : '';
  one('#facts').replaceChildren(...[
    ['Reference', run?.reference ?? place().run, 'code'],
    ['State', sentence(run?.state)],
    ['Retries get', run && resolutionOf(run), 'code lines'],
    ['Cause', sentence(run?.cause)],
    ['Failed step', run?.failedStep],
    ['Exception', run?.exception, 'code'],
    ['Tries by nodes', run?.tries?.toString()],
    ['Next try', run?.nextTry && time(run.nextTry)],
    ['Started', run?.startedAt && time(run.startedAt)],
    ['Derived key', run?.derivedKey, 'code'],
    ['Trace id', run?.traceId, 'code'],
  ].filter(([, value]) => value).flatMap(([name, value, className = '']) => [element('dt', {}, name), element('dd', {className}, value)]));

  one('#steps').hidden = !run?.steps?.length;
  one('#steps ol').replaceChildren(...(run?.steps ?? []).map((step, index) => element('li', {},
    element('span', {className: 'name'}, step.name),
    element('span', {className: 'badge ' + step.state}, sentence(stateOf(step, run))),
    element('span', {className: 'code'}, step.key),
    element('span', {className: 'choices'}, ...(readOnly ? [] : stepActions(run, step)).map(action => button(action, [run], `step-${index}-`))))));

  const actions = run && !readOnly ? runActions(run) : [];
  one('#actions').hidden = !actions.length;
  one('#actions ul').replaceChildren(...actions.map(action => element('li', {}, button(action, [run]), element('span', {}, action.when))));
}
