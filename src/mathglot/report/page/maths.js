// LaTeX to MathML, for the formulas on screen. What it does not know stays as it was written.
//
// Converting when the page is made costs 0.15 ms a formula, and a large run has millions.
"use strict";

const FORMULA = new RegExp(
  [
    /\$\$([\s\S]{1,2000}?)\$\$/,
    /\\\[([\s\S]{1,2000}?)\\\]/,
    /\\\(([\s\S]{1,800}?)\\\)/,
    /\$([^$\n]{1,800})\$(?![0-9])/,
    /(\\boxed\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\}){1,400}\})/,
  ].map((form) => form.source).join("|"),
  "g",
);
// Between two dollar amounts lies prose, not a formula.
const PROSE = /\p{L}{3} |[^\p{ASCII}\p{sc=Greek}\p{S}\p{P}]{2}/u;
const TOKEN = /\\[a-zA-Z]+|\\[\s\S]|[\s\S]/gu;

function math(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/1998/Math/MathML", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

const mrow = (...children) => math("mrow", {}, ...children);
const fence = (mark) => math("mo", { stretchy: true }, mark ?? "");
const space = (em) => math("mspace", { width: `${em}em` });

class Reader {
  constructor(source) {
    this.tokens = source.match(TOKEN) ?? [];
    this.at = 0;
  }

  peek() {
    while (/^\s$/.test(this.tokens[this.at] ?? "")) this.at++;
    return this.tokens[this.at];
  }

  take(expected) {
    const token = this.peek();
    if (token === undefined || (expected && token !== expected)) throw new SyntaxError(token);
    this.at++;
    return token;
  }

  // Everything up to one of `ends`, which is left to be taken.
  row(...ends) {
    const nodes = [];
    while (!ends.includes(this.peek())) {
      if (["\\over", "\\choose"].includes(this.peek())) {
        return this.fraction(this.take() === "\\choose", mrow(...nodes), this.row(...ends));
      }
      nodes.push(this.scripted("_^".includes(this.peek()) ? mrow() : this.atom(true)));
    }
    return mrow(...nodes);
  }

  enclosed(end) {
    const node = this.row(end);
    this.take(end);
    return node;
  }

  scripted(base) {
    const scripts = {};
    while (this.peek() === "_" || this.peek() === "^") {
      const mark = this.take();
      if (scripts[mark]) throw new SyntaxError(mark);
      scripts[mark] = this.atom();
    }
    const { _: below, "^": above } = scripts;
    if (!below && !above) return base;
    if (base.localName === "munder" && !above) return math("munder", {}, base, below);
    return math(below && above ? "msubsup" : below ? "msub" : "msup", {}, base, ...[below, above].filter(Boolean));
  }

  // As an argument a number is one digit, as in \frac12.
  atom(wholeNumber = false) {
    let token = this.take();
    if (token === "{") return this.enclosed("}");
    if (token.startsWith("\\")) return this.command(token.slice(1));
    if (/\p{Nd}/u.test(token)) {
      while (wholeNumber && /^[\p{Nd}.]$/u.test(this.tokens[this.at] ?? "")) token += this.take();
      return math("mn", {}, token);
    }
    if ("}&_^".includes(token)) throw new SyntaxError(token);
    if (token === "~") return space(0.3);
    if (/[\p{L}\p{M}]/u.test(token)) return math("mi", {}, token);
    return math("mo", { stretchy: false }, { "-": "−", "'": "′" }[token] ?? token);
  }

  // The argument as it was written.
  verbatim() {
    if (this.peek() !== "{") return this.take();
    const start = ++this.at;
    for (let depth = 1; depth; ) depth += { "{": 1, "}": -1 }[this.take()] ?? 0;
    return this.tokens.slice(start, this.at - 1).join("");
  }

  delimiter() {
    const token = this.take();
    return fence(token === "." ? "" : OPERATORS.get(token.slice(1)) ?? token);
  }

  fraction(isBinomial, top, bottom) {
    if (!isBinomial) return math("mfrac", {}, top, bottom);
    return mrow(fence("("), math("mfrac", { linethickness: 0 }, top, bottom), fence(")"));
  }

  table(name) {
    if (name === "array") this.verbatim();
    const rows = [[]];
    for (let end; end !== "\\end"; ) {
      rows.at(-1).push(math("mtd", {}, this.row("&", "\\\\", "\\end")));
      if ((end = this.take()) === "\\\\") rows.push([]);
    }
    this.verbatim();
    const [open, close] = FENCES.get(name) ?? "";
    return mrow(fence(open), math("mtable", {}, ...rows.map((cells) => math("mtr", {}, ...cells))), fence(close));
  }

  styled(style) {
    const node = math("mrow", { class: style }, this.atom());
    for (const letter of style === "double" ? node.querySelectorAll("mi") : []) {
      letter.textContent = DOUBLE_STRUCK.get(letter.textContent) ?? letter.textContent;
    }
    return node;
  }

  command(name) {
    if (LETTERS.has(name)) return math("mi", {}, LETTERS.get(name));
    if (OPERATORS.has(name)) return math("mo", { stretchy: false }, OPERATORS.get(name));
    if (SPACES.has(name)) return space(SPACES.get(name));
    if (ACCENTS.has(name)) return math("mover", { accent: true }, this.atom(), fence(ACCENTS.get(name)));
    if (FUNCTION_NAME.test(name)) return math("mo", { lspace: "0.1em", rspace: "0.1em" }, name);
    if (NO_EFFECT.test(name)) return mrow();
    if (/^(text(rm|it|bf|up|normal)?|mbox)$/.test(name)) {
      const text = this.verbatim().replace(/\\([$%&#_ ])/g, "$1").replaceAll(" ", "\u00a0");
      return math("mtext", {}, text);
    }
    if (STYLES.has(name)) return this.styled(STYLES.get(name));
    if (/^[dtc]?(frac|binom)$/.test(name)) return this.fraction(name.endsWith("m"), this.atom(), this.atom());
    switch (name) {
      case "sqrt": {
        const index = this.peek() === "[" && this.take() && this.enclosed("]");
        return index ? math("mroot", {}, this.atom(), index) : math("msqrt", {}, this.atom());
      }
      case "left":
        return mrow(this.delimiter(), this.enclosed("\\right"), this.delimiter());
      case "begin":
        return this.table(this.verbatim());
      case "pmod":
        return mrow(space(0.5), math("mtext", {}, "(mod\u00a0"), this.atom(), math("mtext", {}, ")"));
      case "phantom":
        return math("mphantom", {}, this.atom());
      case "not":
        return math("mo", {}, `${this.atom().textContent}\u0338`);
      case "underline":
      case "underbrace":
        return math("munder", {}, this.atom(), fence(name === "underline" ? "_" : "⏟"));
      case "overset":
      case "stackrel":
      case "underset":
        return math(name === "underset" ? "munder" : "mover", {}, ...[this.atom(), this.atom()].reverse());
      default:
        throw new SyntaxError(name);
    }
  }
}

// The formula as a <math> element, or null.
function typeset(source) {
  try {
    return math("math", {}, new Reader(source).row(undefined));
  } catch {
    return null;
  }
}

// `text` as strings and <math> elements.
function withMaths(text) {
  const parts = [];
  let end = 0;
  for (const match of text.matchAll(FORMULA)) {
    const source = match.slice(1).find((group) => group !== undefined);
    const isProse = match[4] && !source.includes("\\") && PROSE.test(source);
    const formula = !isProse && typeset(source);
    if (!formula) continue;
    parts.push(text.slice(end, match.index), formula);
    end = match.index + match[0].length;
  }
  return [...parts, text.slice(end)];
}
