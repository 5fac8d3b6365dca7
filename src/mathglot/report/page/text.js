// From a model's text to nodes. It reaches the page through text nodes only, never as markup.
// A text comes as pieces: prose and formulas by turns.
"use strict";

const MATHML = "http://www.w3.org/1998/Math/MathML";
const maths = new Map();

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  for (const child of children.flat()) if (child) node.append(child);
  return node;
}

// A copy with only what lays a formula out, since LaTeX can also name links, colours and sizes.
const LAYOUT = /^(display|displaystyle|scriptlevel|mathvariant|stretchy|symmetric|largeop|movablelimits|form|accent|accentunder|linethickness|columnspan|notation)$/;
const SMALL_LENGTH = /^(lspace|rspace|minsize|maxsize|width|height|depth)$/;
const CELL_STYLE = ["text-align", "justify-items", "padding-left", "padding-right", "border-left", "border-right", "border-top", "border-bottom"];

function tamed(node) {
  if (node.nodeType === Node.TEXT_NODE) return node.data;
  const isMaths = node.namespaceURI === MATHML && /^m/.test(node.localName);
  const copy = document.createElementNS(MATHML, isMaths ? node.localName : "mrow");
  for (const { name, value } of node.attributes ?? []) {
    if (LAYOUT.test(name) || (SMALL_LENGTH.test(name) && /^[0-3]?(\.\d+)?(em)?$/.test(value))) copy.setAttribute(name, value);
  }
  if (node.localName === "mtd") for (const name of CELL_STYLE) copy.style.setProperty(name, node.style.getPropertyValue(name));
  else if (/border/.test(node.getAttribute?.("style") ?? "")) copy.classList.add("boxed");
  for (const child of node.childNodes) copy.append(tamed(child));
  return copy;
}

function formula(source) {
  if (maths.has(source)) return tamed(new DOMParser().parseFromString(maths.get(source), "text/html").body.firstChild);
  const written = element("span", "source", source);
  written.dir = "ltr";
  return written;
}

const withMaths = (pieces) => (pieces ?? []).map((piece, place) => (place % 2 ? formula(piece) : piece.replaceAll("\\$", "$")));

// By most of its letters. A browser goes by the first, which in "**Step 1:** ..." is English.
function directionOf(pieces) {
  const prose = pieces.filter((_, place) => place % 2 === 0).join("").slice(0, 20000);
  const count = (letters) => prose.match(letters)?.length ?? 0;
  return 3 * count(/[\p{sc=Arabic}\p{sc=Hebrew}]/gu) > count(/\p{L}/gu) ? "rtl" : "ltr";
}

// The Markdown that models write: emphasis, code, headings, lists, quotes, rules and tables.
// markdown-it-py takes about 1 ms a reply, which is more than all the rest of an evaluation, so this
// is done here, for the replies that are opened. Links, images and HTML stay text.
// Each formula waits as a number between two NULs.
const INLINE = /\0(\d+)\0|`([^`\n]+)`|\*\*(?!\s)(.{1,2000}?)(?<!\s)\*\*|(?<![\p{L}\d*)\0])\*(?![\s\d(])([^*\n]{1,500}?)(?<!\s)\*(?![\p{L}\d(])/gu;
const LIST_ITEM = /^( *)(?:[-*+]|(\d{1,3})[.)]) +(.*)/;

function markdown(pieces) {
  const restored = (text) => text.replace(/\0(\d+)\0/g, (_, place) => pieces[place]);

  function inline(text) {
    const nodes = [];
    let end = 0;
    for (const match of text.matchAll(INLINE)) {
      const [whole, place, code, bold, italic] = match;
      nodes.push(text.slice(end, match.index).replaceAll("\\$", "$"));
      if (place) nodes.push(formula(pieces[place]));
      else if (code) nodes.push(element("code", "", restored(code)));
      else nodes.push(element(bold ? "strong" : "em", "", inline(bold ?? italic)));
      end = match.index + whole.length;
    }
    return [...nodes, text.slice(end).replaceAll("\\$", "$")];
  }

  const lines = pieces.map((piece, place) => (place % 2 ? `\0${place}\0` : piece.replaceAll("\0", "\ufffd"))).join("").split(/\r?\n/);
  const blocks = [];
  let open = null; // The block that the next line may continue.
  const within = (tag) => (open?.localName === tag ? open : blocks[blocks.push((open = element(tag))) - 1]);
  const alone = (node) => { blocks.push(node); open = null; };

  for (const [place, line] of lines.entries()) {
    let match;
    if (/^ *```/.test(line)) open = open?.localName === "pre" ? null : within("pre");
    else if (open?.localName === "pre") open.append(`${restored(line)}\n`);
    else if (!line.trim()) open = null;
    else if (/^ *([-*_])\1{2,} *$/.test(line)) alone(element("hr"));
    // GSM8K's "#### 18" is an answer, and no heading.
    else if ((match = /^#{1,6} +(?!-?[\d.,]+\s*$)(.*)/.exec(line))) alone(element("h4", "", inline(match[1])));
    else if ((match = /^> (.*)/.exec(line))) within("blockquote").append(element("p", "", inline(match[1])));
    else if ((match = LIST_ITEM.exec(line))) {
      const item = element("li", match[1].length > 1 && "nested", inline(match[3]));
      if (match[2]) item.value = match[2];
      within(match[2] ? "ol" : "ul").append(item);
    } else if (/^ *\|.*\| *$/.test(line) && (open?.localName === "table" || /^ *\|[-:| ]+\| *$/.test(lines[place + 1] ?? ""))) {
      const cells = line.trim().slice(1, -1).split("|").map((cell) => element("td", "", inline(cell.trim())));
      if (!/^[-:| ]+$/.test(line)) within("table").append(element("tr", "", cells));
    } else {
      const paragraph = within("p");
      if (paragraph.hasChildNodes()) paragraph.append("\n");
      for (const node of inline(line)) paragraph.append(node);
    }
  }
  return blocks;
}
