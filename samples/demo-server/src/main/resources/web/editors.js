'use strict';

/** One column of the second half: an editor's copy of the product, and the answers to their requests. */
class Editor {
  constructor(id) {
    this.log = document.querySelector(`#${id} ol`);
  }

  async request(words, method, path, headers = {}, change) {
    const response = await fetch('products/1' + path, {
      method,
      headers: {'Content-Type': 'application/json', ...headers},
      body: change && JSON.stringify({...this.copy, ...change(this.copy)}),
    });
    const body = await response.json();
    const line = this.log.appendChild(document.createElement('li'));
    line.className = response.ok ? '' : 'refused';
    line.textContent = `${words}: ${response.status} ${body.code ?? (body.name ? describe(body) : 'locked for this editor')}`;
    return {body, tag: response.headers.get('ETag')};
  }

  async read() {
    ({body: this.copy, tag: this.tag} = await this.request('reads', 'GET', ''));
  }

  async lock() {
    this.token = (await this.request('asks for the lock', 'POST', '/edit-lock')).body.lockToken ?? 'none';
  }

  save(change, headers) {
    return this.request('saves', 'PUT', '', headers, change);
  }
}

const describe = product => `price ${product.price}, stock ${product.stock}`;
const reprice = product => ({price: product.price + 100});
const restock = product => ({stock: product.stock + 5});
const pricing = new Editor('pricing');
const stocking = new Editor('stocking');

const collisions = {
  async blind() {
    await pricing.read();
    await stocking.read();
    await pricing.save(reprice, {'If-Match': '*'});
    await stocking.save(restock, {'If-Match': '*'});
    return 'Both were told 200, and the second save has put the old price back: a lost update.';
  },
  async version() {
    await pricing.read();
    await stocking.read();
    await pricing.save(reprice, {'If-Match': pricing.tag});
    await stocking.save(restock, {'If-Match': stocking.tag});
    await stocking.read();
    await stocking.save(restock, {'If-Match': stocking.tag});
    return 'The second save named a version that was gone. After a new read, both changes stand.';
  },
  async lock() {
    await pricing.lock();
    await pricing.read();
    await stocking.lock();
    await pricing.save(reprice, {'X-Lock-Token': pricing.token});
    await stocking.lock();
    await stocking.read();
    await stocking.save(restock, {'X-Lock-Token': stocking.token});
    return 'The second editor learnt of the first before typing anything. Saving frees the lock.';
  },
};

const choices = document.querySelectorAll('#collisions button');
choices.forEach(button => button.addEventListener('click', async () => {
  const moral = document.getElementById('moral');
  choices.forEach(each => each.disabled = true);
  [pricing, stocking].forEach(editor => editor.log.replaceChildren());
  try {
    moral.textContent = await collisions[button.id]();
  } catch {
    moral.textContent = 'The server did not answer.';
  } finally {
    choices.forEach(each => each.disabled = false);
  }
}));
