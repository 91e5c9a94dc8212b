// Loads the list or one run, as the URL's fragment says, and keeps it fresh.

import {confirm, dismiss, isConfirming} from './dialog.js';
import * as endpoint from './endpoint.js';
import {drawCounts, drawList, selectNone} from './list.js';
import {filter, linkTo, listLink, place} from './place.js';
import {drawRun} from './run.js';
import {count, element, one} from './words.js';

const REFRESH_MILLIS = 5000;

/** Says what became of each run, with the refused ones first. */
function report(action, results) {
  const refused = results.filter(result => result.reason);
  const done = results.filter(result => !result.reason);
  one('#notice').textContent = done.length ? `${action.done}: ${results.length === 1 ? done[0].reference : count(done.length)}` : '';
  one('#refused').textContent = refused.length ? `Not changed: ${count(refused.length)}` : '';
  one('#results').hidden = results.length === 1;
  one('#results').open = refused.length > 0;
  one('#results ul').replaceChildren(...[...refused, ...done].map(({reference, reason}) => element('li', {},
    element('a', {className: 'code', href: linkTo({...filter(), run: reference})}, reference), element('span', {}, reason ?? action.done))));
}

function button(action, runs, idPrefix = '') {
  const whenDone = async results => {
    selectNone();
    if (place().run && action.id.startsWith('forget') && !action.members) history.pushState(null, '', listLink());
    await show();
    report(action, results);
  };
  return element('button', {id: idPrefix + action.id, className: action.risky ? 'risky' : '', onclick: () => confirm(action, runs, whenDone)}, action.verb + '…');
}

let latestLoad = 0;
let drawn;

/** Draws what the server says, unless a later load has begun. Focus stays where it is. */
async function load() {
  const turn = ++latestLoad;
  const {run, after} = place();
  const [summary, content] = await Promise.allSettled([endpoint.summary(), run ? endpoint.find(run) : endpoint.list(filter(), after)]);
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
  if (run) drawRun(content.value, readOnly !== false, button);
  else drawList(content.value, readOnly !== false, button);
  if (!focused.isConnected) (document.getElementById(focused.id) ?? heading()).focus();
}

const heading = () => one('section:not([hidden]) h1');

/** Goes to the view that the URL names. Back in the list, focus returns to the run that was open. */
async function show(lastRun) {
  one('#notice').textContent = one('#refused').textContent = '';
  one('#results').hidden = true;
  await load();
  ((!place().run && document.getElementById('open-' + lastRun)) || heading())?.focus();
}

async function refreshForever() {
  if (!document.hidden && !isConfirming()) await load();
  setTimeout(refreshForever, REFRESH_MILLIS);
}

/** Opens the run if the text names only one. A reference also finds a run that is settled. */
one('#find').onsubmit = async event => {
  event.preventDefault();
  const q = event.target.elements.q.value;
  const references = [...new Set(q.match(/(?<![\w-])[\w-]{43}(?![\w-])/g))];
  const [listed, named] = await Promise.allSettled([endpoint.list({q}, '', 2), references.length === 1 && endpoint.find(references[0])]);
  const matches = listed.value?.records ?? [];
  const run = matches.length ? matches.length === 1 && matches[0] : named.value;
  location.hash = linkTo(run ? {run: run.reference} : {q});
  if (run) event.target.reset();
};
// After a refusal, the page behind the dialog is out of date.
one('dialog').addEventListener('close', () => !isConfirming() && one('#refusal').textContent && load());
addEventListener('hashchange', event => {
  dismiss();
  show(new URLSearchParams(new URL(event.oldURL).hash.slice(1)).get('run'));
});
load().then(() => setTimeout(refreshForever, REFRESH_MILLIS));
