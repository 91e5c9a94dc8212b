// Draws the list or one run, as the URL's fragment says. Stored text only ever becomes text nodes.

import * as endpoint from './endpoint.js';
import {confirm, isConfirming, runActions, stepActions} from './actions.js';

const REFRESH_MILLIS = 5000;
const one = selector => document.querySelector(selector);
const place = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
const linkTo = target => '#' + new URLSearchParams(Object.entries(target).filter(([, value]) => value));
const sentence = words => words && words[0].toUpperCase() + words.slice(1);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function age(instant) {
  const seconds = Math.max(0, (Date.now() - Date.parse(instant)) / 1000);
  const [size, unit] = [[86400, 'days'], [3600, 'h'], [60, 'min']].find(([size]) => seconds >= 2 * size) ?? [1, 's'];
  return `${Math.floor(seconds / size)} ${unit}`;
}

const time = instant => instant ? instant.replace('T', ' ').replace(/(\.\d+)?Z$/, ' UTC') : 'Not recorded';
const stateOf = (step, run) => step.state === 'in-doubt' && run.state === 'running' ? 'begun' : step.state.replace('-', ' ');
const inDoubt = run => run.steps?.find(step => step.state === 'in-doubt');

function waitsFor(run) {
  if (run.state === 'running') return 'Its node';
  if (run.resumesByItself) return 'Its next try';
  return run.steps && !run.operation && !inDoubt(run) ? 'A retry' : 'An operator';
}

function standing(run) {
  if (run.state === 'running') return 'A node is at work on this run, so it cannot be changed.';
  if (!run.cause) return 'This run is settled.';
  if (run.resumesByItself) return 'A node will resume this run by itself.';
  if (inDoubt(run)) return 'The run cannot go on until you find out what the step in doubt did.';
  if (run.steps && run.operation) return 'No node will try this run again until it is resumed.';
  if (run.steps) {
    return 'This request only waits for its client\'s retry. If it called an operation that is not in the list, that has finished. '
      + 'If no retry comes, check that the handler had nothing more to do, and resolve the request.';
  }
  return (run.state === 'completed' ? 'Retries get the stored server error. ' : 'Retries get outcome-unknown. ')
    + 'Look the derived key up at your provider, or the work in your database, and then settle the run.';
}

function row(run) {
  const steps = (run.steps ?? []).slice(-4).map(step => `${step.name} ${stateOf(step, run)}`);
  const earlier = (run.steps?.length ?? 0) - steps.length;
  return element('tr', {},
    element('td', {}, element('a', {id: 'open-' + run.reference, className: 'code', title: run.reference,
      href: linkTo({...place(), run: run.reference})}, run.reference)),
    element('td', {className: 'name'}, run.operation ?? run.route ?? 'Not recorded'),
    element('td', {className: 'time'}, time(run.startedAt)),
    element('td', {}, sentence(run.cause) ?? 'Being resumed',
      ...(steps.length ? [element('small', {}, `Steps: ${earlier ? earlier + ' more, ' : ''}${steps.join(', ')}`)] : [])),
    element('td', {}, element('span', {className: waitsFor(run) === 'An operator' ? 'badge warn' : 'badge'}, waitsFor(run))));
}

function drawCounts({unsettled, oldestStartedAt}) {
  one('#count').textContent = unsettled?.toLocaleString('en') ?? 'Unknown';
  one('#oldest').textContent = unsettled === undefined ? 'Unknown' : oldestStartedAt ? age(oldestStartedAt) : 'None';
}

function drawList(page) {
  const records = page?.records ?? [];
  one('tbody').replaceChildren(...records.map(row));
  one('table').hidden = !records.length;
  one('#empty').hidden = !page || records.length > 0;
  one('#empty').textContent = place().after ? 'There are no more runs.' : 'Every run is settled.';
  one('#first').hidden = !place().after;
  one('#next').hidden = !page?.next;
  one('#next').href = linkTo({after: page?.next});
}

function button(action, run) {
  const answered = async tookEffect => {
    const words = tookEffect ? `${action.done}: ${run.reference}` : 'Nothing was changed: the run is not in a state that allows this.';
    if (tookEffect && !action.members) history.pushState(null, '', linkTo({after: place().after}));
    await show();
    one('#notice').textContent = words;
  };
  return element('button', {id: action.id, className: action.risky ? 'risky' : '', onclick: () => confirm(action, run, answered)}, action.verb + '…');
}

function drawRun(run, readOnly) {
  one('#back').href = linkTo({after: place().after});
  one('#run h1').textContent = run?.operation ? 'Operation ' + run.operation : run?.route ? 'Request to ' + run.route : 'Record';
  one('#standing').textContent = run ? standing(run) : '';
  one('#facts').replaceChildren(...[
    ['Reference', run?.reference ?? place().run, 'code'],
    ['State', sentence(run?.state)],
    ['Cause', sentence(run?.cause)],
    ['Started', run?.startedAt && time(run.startedAt)],
    ['Derived key', run?.derivedKey, 'code'],
    ['Trace id', run?.traceId, 'code'],
  ].filter(([, value]) => value).flatMap(([name, value, className = '']) => [element('dt', {}, name), element('dd', {className}, value)]));

  one('#steps').hidden = !run?.steps?.length;
  one('#steps ol').replaceChildren(...(run?.steps ?? []).map(step => element('li', {},
    element('span', {className: 'name'}, step.name),
    element('span', {className: 'badge ' + step.state}, sentence(stateOf(step, run))),
    element('span', {className: 'code'}, step.key),
    element('span', {className: 'choices'}, ...(readOnly ? [] : stepActions(run, step)).map(action => button(action, run))))));

  const actions = run && !readOnly ? runActions(run) : [];
  one('#actions').hidden = !actions.length;
  one('#actions ul').replaceChildren(...actions.map(action => element('li', {}, button(action, run), element('span', {}, action.when))));
}

let latestLoad = 0;
let drawn;

/** Draws what the server says, unless a later load has begun. Focus stays where it is. */
async function load() {
  const turn = ++latestLoad;
  const {run, after = ''} = place();
  const [summary, content] = await Promise.allSettled([endpoint.summary(), run ? endpoint.find(run) : endpoint.list(after)]);
  if (turn !== latestLoad) return;
  drawCounts(summary.value ?? {});
  const trouble = (content.reason ?? summary.reason)?.message ?? summary.value.uncounted ?? '';
  const readOnly = summary.value?.readOnly;
  const state = JSON.stringify([location.hash, content.value, readOnly, trouble]);
  if (state === drawn) return;
  drawn = state;
  const focused = document.activeElement;
  one('#trouble').textContent = trouble;
  one('#read-only').hidden = !readOnly;
  one('#list').hidden = Boolean(run);
  one('#run').hidden = !run;
  if (run) drawRun(content.value, readOnly !== false);
  else drawList(content.value);
  if (!focused.isConnected) (document.getElementById(focused.id) ?? heading()).focus();
}

const heading = () => one('section:not([hidden]) h1');

/** Goes to the view that the URL names. Back in the list, focus returns to the run that was open. */
async function show(lastRun) {
  one('#notice').textContent = '';
  await load();
  ((!place().run && document.getElementById('open-' + lastRun)) || heading())?.focus();
}

async function refreshForever() {
  if (!document.hidden && !isConfirming()) await load();
  setTimeout(refreshForever, REFRESH_MILLIS);
}

one('#find').onsubmit = event => {
  event.preventDefault();
  location.hash = linkTo({run: event.target.elements.reference.value.replace(/[\s"']/g, '')});
  event.target.reset();
};
addEventListener('hashchange', event => {
  one('dialog').close();
  show(new URLSearchParams(new URL(event.oldURL).hash.slice(1)).get('run'));
});
load().then(() => setTimeout(refreshForever, REFRESH_MILLIS));
