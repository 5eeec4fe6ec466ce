// The collection in two dimensions.

import { rememberInAddress } from "../../core/address.js";
import { pathTo } from "../../core/api.js";
import { debounced, el, fill } from "../../core/dom.js";
import { count, number } from "../../core/format.js";
import { optionsOf } from "../../parts/controls.js";
import { card, pageHeader } from "../../parts/layout.js";
import { Region } from "../../parts/region.js";
import { modelsLink, notice } from "../../parts/states.js";
import { colouringsOf, groupsOf } from "./colourings.js";
import { finder, legend, selectionCard } from "./panel.js";
import { Stage } from "./stage.js";

const CLOSE_UP = 3;

export async function mapView({ api, params, signal }) {
  const { results: points, documents } = await api.get("map", { include: "metadata" }, signal);
  if (!points.length) {
    return notice(
      "The map is empty",
      "The model has a position for none of these documents. Train again.",
      modelsLink(),
    );
  }
  const colourings = colouringsOf(points);
  const hasTopics = colourings.some(([name]) => name === "topic");
  const topics = hasTopics ? (await api.get("topics", {}, signal)).results : [];
  const byId = new Map(points.map((point) => [point.id, point]));

  const stage = new Stage(points.length, {
    onpick: (point) => select(point?.id),
    onmove: debounced(() => rememberInAddress({ at: stage.camera }), 350, signal),
    signal,
  });
  const selected = new Region(signal, describeSelection);
  const legendBox = el("div.legend");
  let selectedId;
  let groups;

  function colourBy(colouring, key) {
    groups = groupsOf(points, colouring, topics);
    rememberInAddress({ colour: colouring });
    highlight(key);
  }

  function highlight(key) {
    const chosen = groups.filter((group) => group.key === key);
    stage.show({ groups, lit: chosen.length ? chosen : groups });
    fill(legendBox, legend(groups, key, highlight));
    rememberInAddress({ group: key });
  }

  function select(id) {
    selectedId = id;
    stage.show({
      selection: byId.has(id) ? { point: byId.get(id), links: [], backlinks: [] } : null,
    });
    rememberInAddress({ id });
    selected.load();
  }

  async function describeSelection(current) {
    if (!selectedId) return null;
    const stored = await api.get(pathTo("documents", selectedId), {}, current);
    current.throwIfAborted();
    const point = byId.get(stored.id);
    const onMap = (ids) => ids.flatMap((id) => byId.get(id) ?? []);
    if (point)
      stage.show({
        selection: { point, links: onMap(stored.links), backlinks: onMap(stored.backlinks) },
      });
    return selectionCard(stored, Boolean(point), () => select(null));
  }

  function goTo(point) {
    stage.camera.lookAt(point.x, point.y, Math.max(stage.camera.zoom, CLOSE_UP));
    stage.moved();
    select(point.id);
  }

  const [colouring] = colourings.find(([name]) => name === params.get("colour")) ??
    colourings[0] ?? [""];
  colourBy(colouring, params.get("group"));
  const asked = byId.get(params.get("id"));
  if (!stage.camera.restore(params.get("at")) && asked) goTo(asked);
  else select(params.get("id"));

  const chooser = el(
    "select",
    { "aria-label": "Colour by", onchange: () => colourBy(chooser.value, null) },
    optionsOf(colourings, colouring),
  );
  const extent =
    points.length < documents
      ? `${number(points.length)} of ${count(documents, "document")}`
      : count(documents, "document");
  return el(
    "div.page.map",
    pageHeader(
      "Map",
      `${extent}. Near ones are alike; the distance between far ones means little.`,
    ),
    el(
      "div.map-layout",
      stage.node,
      el(
        "div.stack",
        finder(points, goTo),
        el("div.selected", { "aria-live": "polite" }, selected.node),
        card("Colour by", chooser, legendBox),
      ),
    ),
  );
}
