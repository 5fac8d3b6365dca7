// The attempt browser. Text reaches the page through text nodes only, never as markup.
"use strict";

const PAGE_SIZE = 25;

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const names = new Map(Object.entries(data.names));
const titles = new Map(Object.entries(data.titles));
const filters = byId("filters").elements;

const problems = data.problems.map(
  ([benchmark, id, item, language, level, flag, question, gold, tries]) => ({
    benchmark, id, item, language, level, flag, question, gold, tries,
  }),
);
const attemptOf = ([repeat, reason, answer, reply, thinking]) => ({
  repeat, reason: data.reasons[reason], answer, reply, thinking,
});
const words = (reason) => reason.replace("_", " ");
const nameOf = (code) => names.get(code) ?? code;

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children.filter(Boolean));
  return node;
}

function passage(text, direction = "auto") {
  const node = element("div", "text", ...withMaths(text));
  node.dir = direction;
  return node;
}

const goldView = (gold) => withMaths(gold.includes("\\") && !gold.includes("$") ? `$${gold}$` : gold);
const badge = (reason) => element("span", `badge ${reason}`, words(reason));
const directionOf = (problem) => (data.rtl.includes(problem.language) ? "rtl" : "auto");

function attemptView(problem, attempt, open) {
  const heading = element(
    "summary", "", badge(attempt.reason),
    problem.tries.length > 1 && ` · repeat ${attempt.repeat}`,
    attempt.answer && " · answer: ", attempt.answer && element("code", "", element("bdi", "", attempt.answer)),
  );
  const view = element("details", "try", heading);
  view.open = open;
  if (attempt.thinking) {
    view.append(element("details", "", element("summary", "quiet", "Thinking"), passage(attempt.thinking)));
  }
  view.append(
    attempt.reply === undefined
      ? element("p", "note", "This reply is only in records.jsonl.")
      : passage(attempt.reply || "(empty)"),
  );
  return view;
}

function showItem(chosen, repeat) {
  const translations = problems.filter(
    (problem) => problem !== chosen && problem.benchmark === chosen.benchmark && problem.item === chosen.item,
  );
  const cards = [chosen, ...translations].map((problem) => {
    const question = passage(problem.question, directionOf(problem));
    question.lang = problem.language;
    return element(
      "article", problem === chosen ? "card chosen" : "card",
      element("h3", "", nameOf(problem.language), element("span", "note", ` ${problem.id}`)),
      problem.flag && element("p", "flag", problem.flag),
      question,
      element("p", "note", "Gold: ", ...goldView(problem.gold)),
      ...problem.tries.map(attemptOf).map((each) => attemptView(problem, each, each.repeat === repeat)),
    );
  });
  const dialog = byId("item");
  dialog.querySelector("h3").textContent = `${titles.get(chosen.benchmark)}: ${chosen.item}`;
  byId("translations").replaceChildren(...cards);
  dialog.showModal();
  dialog.scrollTop = 0;
}

function row([problem, entry]) {
  const attempt = attemptOf(entry);
  const question = element("span", "question", ...withMaths(problem.question.slice(0, 400)));
  question.dir = directionOf(problem);
  const label = `${problem.flag ? "⚑ " : ""}${problem.id}${problem.tries.length > 1 ? ` #${attempt.repeat}` : ""}`;
  const node = element(
    "button", "attempt",
    badge(attempt.reason), element("span", "quiet", label), question, element("code", "", attempt.answer),
  );
  node.addEventListener("click", () => showItem(problem, attempt.repeat));
  return node;
}

function matching() {
  const search = filters.search.value.trim().toLowerCase();
  const has = (...texts) => texts.some((text) => text?.toLowerCase().includes(search));
  const reason = data.reasons.indexOf(filters.reason.value);
  const found = [];
  for (const problem of problems) {
    const differs = (name) => filters[name].value && filters[name].value !== problem[name];
    if (["benchmark", "language", "level"].some(differs)) continue;
    if (filters.flagged.checked && !problem.flag) continue;
    const searched = !search || has(problem.id, problem.question);
    for (const entry of problem.tries) {
      if ((reason < 0 || entry[1] === reason) && (searched || has(entry[2], entry[3]))) {
        found.push([problem, entry]);
      }
    }
  }
  return found;
}

let matches = [];

function showMore() {
  const list = byId("list");
  list.append(...matches.slice(list.children.length, list.children.length + PAGE_SIZE).map(row));
  byId("more").hidden = list.children.length >= matches.length;
}

function refresh() {
  matches = matching();
  byId("count").textContent =
    `${matches.length.toLocaleString("en")} matching. Choose one to see its problem in every language.`;
  byId("list").replaceChildren();
  showMore();
}

function offer(name, values, label) {
  const options = [...new Set(values)].filter(Boolean).map((value) => new Option(label(value), value));
  filters[name].append(new Option("all", ""), ...options);
}

offer("benchmark", titles.keys(), (name) => titles.get(name));
offer("language", problems.map((problem) => problem.language), nameOf);
offer("level", problems.map((problem) => problem.level), String);
offer("reason", data.reasons, words);
byId("filters").addEventListener("input", refresh);
byId("filters").addEventListener("submit", (event) => event.preventDefault());
byId("more").addEventListener("click", showMore);
refresh();
