// The dialog in which an operator confirms an action.

import {change, find} from './endpoint.js';
import {count, element, one, resolutionOf, standing} from './words.js';

const dialog = one('dialog');
const form = one('dialog form');
/** What was typed and has not taken effect, by action and runs. */
const drafts = new Map();
let waiting = false;

one('#cancel').onclick = () => dialog.close();
// The second half of a double click that opened the dialog is no confirmation. Nor is Enter in a field.
one('#confirm').onclick = event => event.detail <= 1;
form.onkeydown = event => !(event.key === 'Enter' && event.target.localName === 'input');
// A change that is on its way cannot be called back. Browsers let a second Escape close a dialog all the same.
dialog.oncancel = () => !waiting;
dialog.onclose = () => waiting && dialog.showModal();

export const isConfirming = () => dialog.open;

export const dismiss = () => dialog.close();

const typed = () => Object.fromEntries([...new FormData(form)].filter(([, value]) => value !== ''));

const field = ({label, tag = 'input', ...properties}, values) => element('label', {}, label,
  element(tag, {spellcheck: false, autocomplete: 'off', ...properties, ...(values?.[properties.name] && {value: values[properties.name]})}));

function setWaiting(now) {
  waiting = now;
  one('#waiting').textContent = now ? 'Waiting for the server. The change is on its way, and cannot be called back.' : '';
  form.querySelectorAll('button, input, textarea').forEach(control => control.disabled = now);
}

function refuse(words) {
  one('#refusal').textContent = words;
  one('#cancel').textContent = 'Close';
  one('#cancel').focus();
}

async function whatStands(reference) {
  const run = await find(reference).catch(() => null);
  return run?.resolution ? '\nRetries get this now:\n' + resolutionOf(run) : run && !run.cause ? '\n' + standing(run) : '';
}

/** Asks, makes the change, and calls back with a result for each run. If the only run refuses, the dialog stays and says why. */
export function confirm(action, runs, whenDone) {
  const draft = JSON.stringify([action.id, action.members, runs.map(run => run.reference)]);
  one('#question').textContent = `${action.question} ${runs.length === 1 ? 'this run' : count(runs.length)}?`;
  one('#subject').textContent = runs.length === 1 ? runs[0].reference : '';
  one('#effect').textContent = action.effect;
  one('#fields').replaceChildren(...(action.fields ?? []).map(each => field(each, drafts.get(draft) ?? action.values)));
  one('#refusal').textContent = '';
  one('#cancel').textContent = 'Cancel';
  one('#confirm').textContent = action.verb;
  one('#confirm').className = action.risky ? 'risky' : 'primary';
  one('#preview').hidden = !action.preview;
  const preview = () => one('#preview pre').textContent = action.preview?.(typed()) ?? '';
  preview();
  form.oninput = () => {
    drafts.set(draft, typed());
    preview();
  };
  form.onsubmit = async event => {
    event.preventDefault();
    const members = {...action.members, ...typed()};
    one('#refusal').textContent = '';
    setWaiting(true);
    try {
      const results = await change(runs, action.path ?? action.id, members);
      if (runs.length === 1 && results[0].reason) throw new Error(`Nothing was changed. ${results[0].reason}${await whatStands(runs[0].reference)}`);
      setWaiting(false);
      drafts.delete(draft);
      dialog.close();
      whenDone(results);
    } catch (refusal) {
      setWaiting(false);
      refuse(refusal.message);
    }
  };
  dialog.showModal();
}
