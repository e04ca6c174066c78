// Small helpers for the document. Text only ever goes in as text.

/**
 * The first match, which must exist and be of that type.
 * @template {Element} T
 * @param {ParentNode} root
 * @param {string} selector
 * @param {new () => T} type
 */
export function findAs(root, selector, type) {
  const found = root.querySelector(selector);
  if (!(found instanceof type)) throw new TypeError(`the page has no ${selector}`);
  return found;
}

/** @param {ParentNode} root @param {string} selector */
export function find(root, selector) {
  return findAs(root, selector, HTMLElement);
}

/** @param {string} tag @param {string} className @param {(Node | string)[]} children */
export function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

/** @param {string} id */
export function fromTemplate(id) {
  return document.importNode(findAs(document, `#${id}`, HTMLTemplateElement).content, true);
}

/**
 * Leaves equal text alone, which keeps a selection and saves a layout.
 * @param {Element} element
 * @param {string} text
 */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** @type {WeakMap<Element, string>} */
const drawnFrom = new WeakMap();

/**
 * Rebuilds the children only if the items changed, so that no click or focus is lost.
 * @template T
 * @param {Element} parent
 * @param {T[]} items
 * @param {(item: T) => Node | string} build
 */
export function setChildren(parent, items, build) {
  const key = JSON.stringify(items);
  if (drawnFrom.get(parent) === key) return;
  drawnFrom.set(parent, key);
  parent.replaceChildren(...items.map(build));
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

let toastTimer = 0;

/** @param {string} text */
export function toast(text, failed = false) {
  const box = find(document, "#toast");
  box.textContent = text;
  box.classList.toggle("failed", failed);
  box.hidden = false;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (box.hidden = true), failed ? 10_000 : 2000);
}

/**
 * Wires a dialog's form. It stays open and shows the message if `submit` throws.
 * @param {string} selector
 * @param {(fields: Record<string, string>) => Promise<void>} submit
 */
export function formDialog(selector, submit) {
  const dialog = findAs(document, selector, HTMLDialogElement);
  const form = findAs(dialog, "form", HTMLFormElement);
  const button = findAs(form, ".primary", HTMLButtonElement);
  const error = find(form, ".error");
  find(form, ".cancel").onclick = () => dialog.close();
  dialog.onclose = () => {
    form.reset();
    error.textContent = "";
  };
  form.onsubmit = async (event) => {
    event.preventDefault();
    button.disabled = true;
    try {
      await submit(Object.fromEntries([...new FormData(form)].map(([k, v]) => [k, String(v)])));
      dialog.close();
    } catch (failure) {
      error.textContent = messageOf(failure);
    }
    button.disabled = false;
  };
  return dialog;
}
