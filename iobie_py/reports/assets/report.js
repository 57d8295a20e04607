
const documents = JSON.parse(byId("data").textContent);
const stageCount = documents[0]?.stages.length ?? 0;
const state = { document: documents[0], stage: stageCount - 1, marking: false };
const textView = new TextView(byId("text"));
const factTable = new FactTable(byId("facts"), (fact) => {
  if (fact.document !== state.document) showDocument(fact.document);
  textView.reveal(wordsOf(fact));
});
const MOST_EDGES = 150, MOST_LISTED = 1000;
let graph = null;

function resultsOf(source, stage) {
  source.unpacked ??= [];
  return source.unpacked[stage] ??= source.stages[stage] ? unpack(source.stages[stage]) : resultsOf(source, stage - 1);
}

function currentResults(source) {
  const before = state.marking && state.stage > 0 ? resultsOf(source, state.stage - 1) : null;
  return compared(resultsOf(source, state.stage), before);
}

function showFacts() {
  const sources = byId("everywhere").checked ? documents : [state.document];
  factTable.show(sources.flatMap((source) => statementsOf(currentResults(source)).map((fact) => ({ ...fact, document: source }))));
}

function showDocument(source) {
  state.document.item?.removeAttribute("aria-current");
  state.document = source;
  source.item?.setAttribute("aria-current", "true");
  const results = currentResults(source), changes = describeChanges(results);
  const unchanged = state.marking && state.stage > 0 && !changes.length;
  byId("title").replaceChildren(source.title ?? source.id, ...changes,
    ...unchanged ? [element("span", { className: "badge" }, "as in the round before")] : []);
  textView.show(source.text, results);
  if (!byId("everywhere").checked) showFacts();
  if (byId("graph")) drawGraph(statementsOf(results).filter((fact) => fact.change !== "removed"));
}

function drawGraph(facts) {
  graph?.destroy();
  byId("graph-card").hidden = !facts.length;
  const distinct = [...new Map(facts.map((fact) => [fact.key, fact])).values()];
  const surest = distinct.sort((a, b) => b.confidence - a.confidence).slice(0, MOST_EDGES);
  const nodes = new Map(surest.flatMap((fact) => [fact.subject, fact.object]).map((entity) => [entity.id, entity]));
  const edges = new Map();  // one arrow for each pair, so that labels do not pile up
  for (const fact of surest) {
    const id = JSON.stringify([fact.subject.id, fact.object.id, fact.claim]);
    const names = new Set(edges.get(id)?.names).add(fact.status ? `${fact.type} (${fact.status})` : fact.type);
    edges.set(id, { id, source: `n${fact.subject.id}`, target: `n${fact.object.id}`, fact,
      names, label: [...names].join("\n"), line: fact.claim ? "dashed" : "solid" });
  }
  const colour = (name) => getComputedStyle(document.body).getPropertyValue(name).trim();
  graph = cytoscape({
    container: byId("graph"), maxZoom: 1.3, userZoomingEnabled: false,
    elements: [
      ...[...nodes.values()].map(({ id, name, type }) => ({ data: { id: `n${id}`, label: name, fill: `hsl(${hueOf(type)}, 60%, 55%)` } })),
      ...[...edges.values()].map((data) => ({ data })),
    ],
    style: [
      { selector: "node", style: { label: "data(label)", "background-color": "data(fill)", color: colour("--ink"),
        width: 18, height: 18, "font-size": 13, "text-valign": "bottom", "text-margin-y": 4, "text-wrap": "wrap", "text-max-width": 130 } },
      { selector: "edge", style: { label: "data(label)", width: 1.3, "line-style": "data(line)", "curve-style": "bezier", "control-point-step-size": 60,
        "target-arrow-shape": "triangle", "line-color": colour("--faint"), "target-arrow-color": colour("--faint"),
        color: colour("--quiet"), "font-size": 11, "text-wrap": "wrap", "text-rotation": "autorotate",
        "text-background-color": colour("--card"), "text-background-opacity": 1, "text-background-padding": 2 } },
    ],
    layout: { name: "cose", animate: false, idealEdgeLength: 120, edgeElasticity: 200, nodeRepulsion: 4e5, gravity: 0.1, nodeDimensionsIncludeLabels: true, componentSpacing: 80, padding: 24 },
  });
  graph.on("tap", "edge", (event) => textView.reveal(wordsOf(event.target.data("fact"))));
  graph.on("tap", () => graph.userZoomingEnabled(true));  // until then, the wheel scrolls the page
}

function listDocuments() {
  const words = byId("search").value.toLowerCase();
  const found = documents.filter((source) =>
    !words || (source.lower ??= `${source.id} ${source.title ?? ""} ${source.text}`.toLowerCase()).includes(words));
  byId("documents").replaceChildren(...found.slice(0, MOST_LISTED).map((source) => {
    source.item ??= element("button", { onclick: () => showDocument(source) },
      element("b", {}, source.title ?? source.id), element("small", {}, source.text.slice(0, 80)));
    return element("li", {}, source.item);
  }), ...found.length > MOST_LISTED ? [element("li", { className: "quiet" }, `Search to see ${found.length - MOST_LISTED} more`)] : []);
}

function listRounds() {
  byId("rounds").replaceChildren(...Array.from({ length: stageCount > 1 ? stageCount : 0 }, (_, stage) =>
    element("button", { ariaPressed: String(stage === state.stage), onclick: () => {
      Object.assign(state, { stage, marking: true });
      listRounds();
      showDocument(state.document);
      showFacts();
    } }, document.body.dataset.joint && stage === stageCount - 1 ? "Joint" : `Round ${stage + 1}`)));
}

const total = (kind) => documents.reduce((sum, source) => sum + source.stages.findLast(Boolean)[kind].length, 0);
byId("summary").textContent = `${plural(documents.length, "document")}, ${counted(total("facts"), total("claims"))}`;
document.body.classList.toggle("single", documents.length < 2);
if (documents.length) {
  byId("search").oninput = listDocuments;
  byId("everywhere").onchange = showFacts;
  matchMedia("(prefers-color-scheme: dark)").onchange = () => showDocument(state.document);
  listDocuments();
  listRounds();
  showDocument(state.document);
}
