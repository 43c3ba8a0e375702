// Small helpers for the document. Text only ever goes in as text.

/**
 * @template {Element} T
 * @param {ParentNode} parent
 * @param {string} selector
 * @param {new () => T} type
 */
export function find(parent, selector, type) {
  const element = parent.querySelector(selector);
  if (!(element instanceof type)) throw new Error(`the page lacks ${selector}`);
  return element;
}

/** Returns a copy of a template's element. @param {string} id */
export function fromTemplate(id) {
  return find(document.importNode(find(document, `#${id}`, HTMLTemplateElement).content, true), "*", HTMLElement);
}

/** @type {(element: Element, text: string) => void} */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * Gives a parent one child from a template for each item.
 * @template T
 * @param {Element} parent
 * @param {string} template
 * @param {T[]} items
 * @param {(child: HTMLElement, item: T) => void} fill
 */
export function setChildren(parent, template, items, fill) {
  while (parent.children.length > items.length) parent.lastElementChild?.remove();
  while (parent.children.length < items.length) parent.append(fromTemplate(template));
  items.forEach((item, i) => fill(/** @type {HTMLElement} */ (parent.children[i]), item));
}

/** Matches a canvas's pixels to the display's, up to twice as fine as CSS. @param {HTMLCanvasElement} canvas */
export function fitCanvas(canvas) {
  const ratio = Math.min(devicePixelRatio, 2);
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((size) => Math.max(Math.round(size * ratio), 1));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  return ratio;
}

const [NOTICE_MS, MAX_NOTICES] = [5000, 4];

/** Shows a message for a few seconds. @param {string} text */
export function notify(text) {
  const list = find(document, "#notices", HTMLElement);
  if (list.children.length >= MAX_NOTICES || [...list.children].some((child) => child.textContent === text)) return;
  const notice = list.appendChild(document.createElement("p"));
  notice.textContent = text;
  setTimeout(() => notice.remove(), NOTICE_MS);
}
