
const [input, editor] = [byId("input"), byId("ontology")];
const PAUSE = 200;  // milliseconds after the last key
// `good` is the last ontology without errors; `shown` is what the results came from.
const state = { good: "", saved: "", revision: null, shown: null, results: null, terms: null, errorLine: null };
const textView = new TextView(byId("text"), (mention) => explain([mention]));
const factTable = new FactTable(byId("facts"), (fact) => {
  textView.reveal(wordsOf(fact));
  explain(fact.evidence);
});
let timer = null, running = false, again = false;

async function ask(path, body, method = "POST") {
  const response = await fetch(`workbench/${path}`, { method, headers: { "Content-Type": "application/json" }, body: body && JSON.stringify(body) })
    .catch(() => { throw { problem: "the server does not answer", fix: "start `iobie serve` again" }; });
  if (!response.ok) throw await response.json().catch(() => ({ problem: response.statusText }));
  return response;
}

const wording = (error) => `${error.line ? `Line ${error.line}: ` : ""}${error.problem ?? error}${error.fix ? `\nFix: ${error.fix}` : ""}`;

function drawGutter() {
  const numbers = editor.value.split("\n").map((_, line) => line + 1), bad = Math.min(state.errorLine, numbers.length);
  const lines = (part) => part.map((number) => `${number}\n`).join("");
  byId("gutter").replaceChildren(...bad
    ? [lines(numbers.slice(0, bad - 1)), element("b", {}, String(bad)), "\n", lines(numbers.slice(bad))] : [lines(numbers)]);
  byId("gutter").scrollTop = editor.scrollTop;
  byId("save").disabled = state.revision === null || editor.value === state.saved;
}

async function extracted(text, ontology) {
  const answer = await (await ask("extract", { text, ontology })).json();
  const results = unpack(answer.results), sameText = state.shown?.text === text;
  if (sameText && state.shown.ontology === ontology) return;
  const marked = compared(results, sameText ? state.results : null);
  Object.assign(state, { good: ontology, shown: { text, ontology }, results, terms: answer });
  textView.show(text, marked);
  factTable.show(statementsOf(marked));
  byId("changes").replaceChildren(...describeChanges(marked).flatMap((badge) => [badge, " "]));
  byId("status").textContent = `${plural(results.mentions.length, "mention")}, ${counted(results.facts.length, results.claims.length)}`;
  byId("explanation").replaceChildren(element("span", { className: "quiet" }, "Click a fact or a mention."));
}

async function refresh() {
  if (running) return void (again = true);
  running = true;
  const text = input.value;
  try {
    try {
      await extracted(text, editor.value);
      state.errorLine = null;
      byId("problem").textContent = "";
    } catch (error) {
      if (!error.in_ontology) throw error;
      state.errorLine = error.line;
      byId("problem").textContent = `${wording(error)}\nThe last good rules stay in force.`;
      await extracted(text, state.good);
    }
    byId("text-problem").textContent = "";
  } catch (error) {
    byId("text-problem").textContent = wording(error);
  }
  drawGutter();
  running = false;
  if (again) { again = false; refresh(); }
}

function soon() {
  clearTimeout(timer);
  timer = setTimeout(refresh, PAUSE);
}

const reporting = (place, action) => async (event) => {
  event?.preventDefault?.();
  try { await action(event); } catch (error) { byId(place).textContent = wording(error); }
};

const explain = reporting("explanation", async (spans) => {
  const answer = await ask("explain", { ...state.shown, spans: spans.map(({ start, end }) => [start, end]) });
  byId("explanation").textContent = await answer.text();
});

function offerTerms() {
  const names = byId("kind").value === "trigger" ? state.terms.properties : state.terms.classes;
  byId("terms").replaceChildren(...names.map((value) => element("option", { value })));
}

document.addEventListener("selectionchange", () => {
  const selection = getSelection(), typed = document.activeElement === input;
  const words = (typed ? input.value.slice(input.selectionStart, input.selectionEnd)
    : byId("text").contains(selection.anchorNode) ? selection.toString() : "").trim().replace(/\s+/g, " ");
  if (!words || words.length > 100 || !state.terms) return;
  byId("words").textContent = words;
  byId("kind").value = words === words.toLowerCase() ? "trigger" : "name";
  byId("maker").hidden = false;
  offerTerms();
});
byId("kind").onchange = offerTerms;

byId("maker").onsubmit = reporting("problem", async () => {
  const rule = { kind: byId("kind").value, words: byId("words").textContent, term: byId("term").value };
  const addition = await (await ask("rule", { ...rule, ontology: editor.value })).text();
  editor.setRangeText(addition, editor.value.length, editor.value.length, "end");
  editor.scrollTop = editor.scrollHeight;
  byId("maker").hidden = true;
  byId("term").value = "";
  await refresh();
});

byId("save").onclick = reporting("problem", async () => {
  const content = editor.value;
  const { revision } = await (await ask("ontology", { content, revision: state.revision }, "PUT")).json();
  Object.assign(state, { revision, saved: content });
  byId("status").textContent = "Saved";
  drawGutter();
});

byId("download").onclick = reporting("text-problem", async () => {
  const href = URL.createObjectURL(await (await ask("rdf", { text: input.value, ontology: state.good })).blob());
  element("a", { href, download: "graph.ttl" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 10000);
});

input.oninput = () => { byId("maker").hidden = true; soon(); };
editor.oninput = () => { drawGutter(); soon(); };
editor.onscroll = () => { byId("gutter").scrollTop = editor.scrollTop; };
addEventListener("beforeunload", (event) => { if (editor.value !== state.saved) event.preventDefault(); });
addEventListener("keydown", (event) => {
  if (event.key === "s" && (event.ctrlKey || event.metaKey)) { event.preventDefault(); byId("save").click(); }
});

reporting("problem", async () => {
  const { content, revision, name } = await (await ask("ontology", undefined, "GET")).json();
  editor.value = content;
  Object.assign(state, { revision, saved: editor.value });
  byId("file").textContent = revision === null ? "To save it, start with --ontology FILE" : name;
  await refresh();
})();
