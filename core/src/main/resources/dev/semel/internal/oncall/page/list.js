// Draws the list of unsettled runs, and keeps which of them are selected.

import {commonActions} from './actions.js';
import {exportUrl, listAll} from './endpoint.js';
import {FILTERS, filter, linkTo, place} from './place.js';
import {age, count, element, nameOf, one, sentence, stateOf, time, waitsFor} from './words.js';

/** Each run as it was when it was selected. A refresh must not change what an action holds for. */
const selected = new Map();
let selectedUnder;
let buttonFor;

function drawSelection() {
  const runs = [...selected.values()];
  document.querySelectorAll('tbody input').forEach(box => box.checked = selected.has(box.value));
  one('#selected').textContent = runs.length ? count(runs.length) + ' selected' : '';
  one('#select-none').hidden = !runs.length;
  one('#bulk').replaceChildren(...(runs.length ? commonActions(runs) : []).map(action => buttonFor(action, runs, 'all-')));
  if (runs.length && !one('#bulk').children.length) one('#bulk').append('No action fits all of them.');
}

export function selectNone() {
  selected.clear();
  drawSelection();
}

function select(run, isSelected) {
  if (isSelected) selected.set(run.reference, run);
  else selected.delete(run.reference);
}

function row(run, readOnly) {
  const steps = (run.steps ?? []).slice(-4).map(step => `${step.name} ${stateOf(step, run)}`);
  const earlier = (run.steps?.length ?? 0) - steps.length;
  const box = element('input', {
    type: 'checkbox', id: 'select-' + run.reference, value: run.reference, ariaLabel: 'Select ' + run.reference, hidden: readOnly || run.state === 'running',
    onchange: () => {
      select(run, box.checked);
      drawSelection();
    },
  });
  return element('tr', {},
    element('td', {className: 'pick'}, box, element('a', {id: 'open-' + run.reference, className: 'code', title: run.reference,
      href: linkTo({...place(), run: run.reference})}, run.reference)),
    element('td', {className: 'name'}, nameOf(run) ?? 'Not recorded'),
    element('td', {className: 'time'}, time(run.startedAt)),
    element('td', {}, sentence(run.cause) ?? 'Being resumed',
      ...(steps.length ? [element('small', {}, `Steps: ${earlier ? earlier + ' more, ' : ''}${steps.join(', ')}`)] : [])),
    element('td', {}, element('span', {className: waitsFor(run) === 'An operator' ? 'badge warn' : 'badge'}, waitsFor(run))));
}

const suggest = (id, values) => one(id).replaceChildren(...[...new Set(values)].filter(Boolean).map(value => element('option', {value})));

const noMatch = ({q, endpoint}) => 'No unsettled run matches.'
  + (q ? ' A run that is settled is found only by its reference.' : '')
  + (endpoint?.includes('/') ? ' In an endpoint, write {id} in place of each id.' : '');

export function drawCounts({unsettled, oldestStartedAt}) {
  one('#count').textContent = unsettled?.toLocaleString('en') ?? 'Unknown';
  one('#oldest').textContent = unsettled === undefined ? 'Unknown' : oldestStartedAt ? age(oldestStartedAt) : 'None';
}

export function drawList(page, readOnly, button) {
  const records = page?.records ?? [];
  const isFiltered = Object.keys(filter()).length > 0;
  buttonFor = button;
  if (selectedUnder !== linkTo(filter())) {
    selectedUnder = linkTo(filter());
    selected.clear();
    FILTERS.forEach(name => one(`[name=${name}]`).value = filter()[name] ?? '');
  }
  one('tbody').replaceChildren(...records.map(run => row(run, readOnly)));
  one('table').hidden = one('#tools').hidden = !records.length;
  one('#select-all').hidden = readOnly;
  one('#select-all').textContent = isFiltered ? 'Select all that match' : 'Select all';
  one('#export').href = exportUrl(filter());
  one('#unfiltered').hidden = !isFiltered;
  one('#empty').hidden = !page || records.length > 0;
  one('#empty').textContent = place().after ? 'There are no more runs.' : isFiltered ? noMatch(filter()) : 'Every run is settled.';
  one('#first').hidden = !place().after;
  one('#first').href = linkTo(filter());
  one('#next').hidden = !page?.next;
  one('#next').href = linkTo({...filter(), after: page?.next});
  suggest('#endpoints', records.map(nameOf));
  suggest('#causes', records.map(run => run.cause));
  drawSelection();
}

one('#select-none').onclick = () => {
  selectNone();
  one('#select-all').focus();
};
one('#select-all').onclick = async () => {
  const asked = selectedUnder;
  one('#selected').textContent = 'Selecting…';
  const runs = await listAll(filter()).catch(refusal => {
    one('#trouble').textContent = refusal.message;
    return [];
  });
  if (asked === selectedUnder) runs.forEach(run => select(run, run.state !== 'running'));
  drawSelection();
};
one('#filter').onsubmit = event => {
  event.preventDefault();
  location.hash = linkTo({q: place().q, ...Object.fromEntries(new FormData(event.target))});
};
