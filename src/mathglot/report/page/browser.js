// The list of attempts. The address holds its whole state, so links, reloading and Back all work.

const PAGE_SIZE = 25;
const form = byId("filters");
const isComparison = data.runs.length > 1;
const problems = [];
let entries = [];
let matches = [];
let listedFor = null;

async function unpacked(block) {
  const text = atob(block);
  const bytes = new Uint8Array(text.length);
  for (let place = 0; place < text.length; place++) bytes[place] = text.charCodeAt(place);
  const { rows, maths: typeset } = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
  for (const [source, mathml] of typeset) maths.set(source, mathml);
  return rows;
}

async function load() {
  const [listed, replies] = await Promise.all([data.problems, data.replies].map((blocks) => Promise.all(blocks.map(unpacked))));
  for (const [benchmark, id, item, language, level, flag, question, gold, erratum, attempts, flips] of listed.flat()) {
    const tries = attempts.map(([run, repeat, reason, answer]) => ({ run, repeat, reason, answer }));
    problems.push({ benchmark, id, item, language, level, flag, question, gold, erratum, tries, flips });
  }
  for (const [problem, place, reply, thinking] of replies.flat()) Object.assign(problems[problem].tries[place], { reply, thinking });
  entries = problems.flatMap(isComparison ? flipsOf : attemptsOf);
}

const attemptsOf = (problem) => problem.tries.map((attempt) => ({
  problem, attempt, texts: [attempt], reason: attempt.reason,
  label: problem.id + (problem.tries.length > 1 ? ` #${attempt.repeat}` : ""),
}));

const flipsOf = (problem) => problem.flips.map(([run, gained]) => ({
  problem, run, change: gained ? "gained" : "lost",
  attempt: problem.tries.find((each) => each.run === run),
  texts: problem.tries.filter((each) => [problem.tries[0].run, run].includes(each.run)),
  label: problem.id + (data.runs.length > 2 ? ` · ${data.runs[run]}` : ""),
}));

const keyOf = (entry) => `${entry.problem.benchmark}/${entry.label}`;
const state = () => new URLSearchParams(location.hash.includes("=") ? location.hash.slice(1) : "");

function addressWith(name, value) {
  const next = state();
  if (value) next.set(name, value);
  else next.delete(name);
  return `#${next.size ? next : "benchmark="}`; // A bare # would scroll to the top.
}

function matching(wanted) {
  const search = (wanted.get("search") ?? "").trim().toLowerCase();
  const has = (...texts) => texts.some((text) => (Array.isArray(text) ? text.join("") : text)?.toLowerCase().includes(search));
  return entries.filter((entry) => {
    const { problem, reason, change } = entry;
    const facts = { benchmark: problem.benchmark, language: problem.language, level: problem.level, reason, change, run: data.runs[entry.run] };
    return Object.entries(facts).every(([name, value]) => !wanted.get(name) || wanted.get(name) === value)
      && (!wanted.get("flagged") || problem.flag)
      && (!search
        || has(entry.label, `${titleOf(problem.benchmark)}: ${problem.item}`, problem.question)
        || entry.texts.some((each) => has(each.answer, each.reply, each.thinking)));
  });
}

function showMore() {
  const list = byId("list");
  const next = matches.slice(list.children.length, list.children.length + PAGE_SIZE);
  list.append(...next.map((entry) => row(entry, addressWith("open", keyOf(entry)))));
  byId("more").hidden = list.children.length >= matches.length;
}

function show() {
  const wanted = state();
  const opened = wanted.get("open") && entries.find((entry) => keyOf(entry) === wanted.get("open"));
  wanted.delete("open");
  const filters = String(new URLSearchParams([...wanted].filter(([, value]) => value)));
  const isNew = filters !== listedFor;
  if (isNew) {
    listedFor = filters;
    for (const input of form.elements) {
      if (input.type === "checkbox") input.checked = Boolean(wanted.get(input.name));
      else if (input.value !== (wanted.get(input.name) ?? "")) input.value = wanted.get(input.name) ?? "";
    }
    matches = matching(wanted);
    const hint = isComparison
      ? "A run gains a problem if it solves it in more than half of its attempts and the first run does not. Choose one to see both replies."
      : "Choose one to see its problem in every language.";
    byId("count").textContent = `${matches.length.toLocaleString("en")} matching. ${hint}`;
    byId("list").replaceChildren();
    showMore();
  }
  const dialog = byId("item");
  if (opened) {
    dialog.querySelector("h3").textContent = `${titleOf(opened.problem.benchmark)}: ${opened.problem.item}`;
    byId("cards").replaceChildren(...(isComparison ? flipCards(opened) : translationCards(opened, problems)));
    if (!dialog.open) dialog.showModal();
    dialog.scrollTop = 0;
  } else if (dialog.open) dialog.close();
  return isNew && filters;
}

function go(address, replace = false) {
  history[replace ? "replaceState" : "pushState"](null, "", address);
  return show();
}

function offer(name, values, label = String) {
  const options = [...new Set(values)].filter(Boolean).map((value) => new Option(label(value), value));
  form.elements[name]?.append(new Option("all", ""), ...options);
}

const toList = () => byId("attempts").scrollIntoView();

load().then(() => {
  offer("benchmark", Object.keys(data.titles), titleOf);
  offer("language", Object.keys(data.names), nameOf);
  offer("level", problems.map((problem) => problem.level));
  offer("reason", Object.keys(data.reasons), words);
  offer("run", data.runs.slice(1));
  offer("change", ["gained", "lost"]);
  form.addEventListener("input", ({ target }) => {
    const value = target.type === "checkbox" ? target.checked && "1" : target.value;
    // Typing a word is one step back, and not one for each letter.
    go(addressWith(target.name, value), target.name === "search" && state().has("search"));
  });
  form.addEventListener("submit", (event) => event.preventDefault());
  byId("more").addEventListener("click", showMore);
  byId("item").addEventListener("close", () => !byId("item").open && state().has("open") && go(addressWith("open", null)));
  document.addEventListener("click", (event) => {
    const link = event.target.closest("a[href*='=']");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(link.getAttribute("href"));
    if (!link.matches(".attempt")) toList();
  });
  addEventListener("popstate", show);
  if (show()) toList();
  byId("attempts").ariaBusy = "false";
});
