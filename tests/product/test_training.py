import io
import zipfile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

import iobie_py
from iobie_py import Document, IobieError, Mention
from iobie_py.crf.calibration import fit_calibration
from iobie_py.evaluation.scoring import calibration_error
from iobie_py.formats import checked
from iobie_py.tasks.batch import Mode


def packed(model):
    model.write(stream := io.BytesIO())
    return stream.getvalue()


def test_the_example_corpus_is_learned(model, dev):
    reports = iobie_py.evaluate(dev, model)
    assert len(reports) == len(model.reports) == 3
    assert min(reports[-1].headline().values()) > 0.65


def test_the_seed_alone_decides_the_model(corpus):
    def trained(**options):
        return iobie_py.train(corpus, rounds=2, base=False, **options)

    serial = trained(jobs=1)
    assert packed(trained(jobs=2)) == packed(serial)
    assert trained(jobs=1, seed=1).reports != serial.reports


def test_a_saved_model_gives_the_same_results(model, model_file, dev):
    assert list(iobie_py.load(model_file).extract(dev)) == list(model.extract(dev))


def test_a_document_gives_the_same_result_alone_and_in_a_batch(model, english, dev):
    for extractor in model, english:
        assert [extractor.extract(document) for document in dev] == list(extractor.extract(dev))


@pytest.mark.parametrize("damage", ["cut", "flipped", "edited", "newer", "other"])
def test_a_damaged_model_is_refused(model_file, tmp_path, damage):
    data, path = bytearray(model_file.read_bytes()), tmp_path / "bad"
    if damage in ("edited", "newer"):
        old, new = (b'"seed":0', b'"seed":1') if damage == "edited" else (b'on":2', b'on":99')
        with zipfile.ZipFile(model_file) as good, zipfile.ZipFile(path, "w") as bad:
            for name in good.namelist():
                bad.writestr(name, good.read(name).replace(old, new))
    else:
        data[200] ^= 0xFF
        path.write_bytes({"cut": data[:-99], "flipped": data, "other": b"hello"}[damage])
    with pytest.raises(IobieError, match="upgrade" if damage == "newer" else "bad: .*damaged"):
        iobie_py.load(path)


@pytest.mark.parametrize("layer", ["boundaries", "mentions", "entities"])
def test_what_is_given_is_kept(model, dev, layer):
    fields = {"boundaries": 2, "mentions": 3, "entities": 4}[layer]

    def kept(document):
        return {(m.start, m.end, m.type, m.entity)[:fields] for m in document.mentions}

    odd = [replace(d, mentions=[replace(m, type="Place") for m in d.mentions]) for d in dev]
    assert list(map(kept, model.extract(odd, given=layer))) == list(map(kept, odd))


def test_annotations_are_ignored_unless_given(model, dev):
    bare = [Document(id=document.id, text=document.text) for document in dev]
    assert [d.mentions for d in model.extract(dev)] == [d.mentions for d in model.extract(bare)]


WORDS = (
    "Ada Lovelace Acme Ltd Paris he she it works for founded in lives not the company . , ( ) 1990"
)


@settings(max_examples=25)
@given(st.lists(st.sampled_from([*WORDS.split(), "\n\n", "🙂"]), max_size=30).map(" ".join))
def test_any_text_gives_a_valid_document_within_the_schema(model, english, text):
    for extractor in model, english:
        document, schema = checked(extractor.extract(text)), extractor.knowledge.schema
        assert len({mention.span for mention in document.mentions}) == len(document.mentions)
        classes = {entity.id: schema.class_ids[entity.type] for entity in document.entities}
        for r in document.relations:
            assert schema.admits_one(
                schema.property_ids[r.type], classes[r.subject], classes[r.object]
            )


def test_min_confidence_only_removes(model, dev):
    def confidences(floor):
        found = model.extract(dev, min_confidence=floor)
        return [item.confidence for d in found for item in (*d.mentions, *d.relations)]

    assert min(confidences(0.8)) >= 0.8
    assert len(confidences(0.8)) < len(confidences(0))


def test_nested_mentions_are_found():
    def document(number, city):
        text = f"The Bank of {city} closed {number} shops."
        spans = [Mention(4, 12 + len(city), "Firm"), Mention(12, 12 + len(city), "City")]
        return Document(id=str(number), text=text, mentions=spans)

    cities = ["Leeds", "Rome", "Oslo", "Lima", "Cork"] * 6
    model = iobie_py.train([document(*item) for item in enumerate(cities)], base=False, jobs=1)
    found = model.extract("The Bank of Turin closed 3 shops.").mentions
    assert [(m.start, m.end, m.type) for m in found] == [(4, 17, "Firm"), (12, 17, "City")]


@pytest.mark.parametrize("size", [1, 2])
@pytest.mark.parametrize("kind", ["Person", None])
def test_the_smallest_corpora_train(size, kind):
    documents = [
        Document(id=str(n), text="Ada", mentions=[Mention(0, 3, kind)]) for n in range(size)
    ]
    assert iobie_py.train(documents, jobs=1).extract("Ada").text == "Ada"


def test_a_language_without_a_parser_trains(corpus, dev):
    model = iobie_py.train(corpus, lang="de", rounds=1, jobs=1)
    assert iobie_py.evaluate(dev, model)[0].mentions.f1 > 0.6


def test_entity_level_gold_gives_several_facts_per_pair_and_across_sentences(corpus, facts):
    def entity_level(document):
        founders = [replace(r, type="owns") for r in document.relations if r.type == "founded"]
        relations = [replace(r, mentions=None) for r in (*document.relations, *founders)]
        return replace(document, relations=relations)

    model = iobie_py.train(map(entity_level, corpus), base=False, jobs=1)
    document = model.extract("Nina Hartwig founded Copperleaf Robotics. She lives in Chester.")
    assert facts(document) >= {
        ("Nina Hartwig", "founded", "Copperleaf Robotics"),
        ("Nina Hartwig", "owns", "Copperleaf Robotics"),
        ("Nina Hartwig", "livesIn", "Chester"),
    }
    assert all(relation.mentions for relation in document.relations)


def test_a_round_that_does_not_help_is_not_stored(model):
    last = model.data.parameters.rounds[-1].mentions
    assert last.decisions[Mode.TEXT].keep_previous
    assert (last.spans is None) == all(d.keep_previous for d in last.decisions.values())
    assert all(report.mentions.f1 >= model.reports[0].mentions.f1 for report in model.reports)


def test_calibration_mends_overconfidence():
    random = np.random.default_rng(0)
    claimed = random.random(20_000)
    right = random.random(20_000) < claimed**3
    mended = fit_calibration(claimed[:10_000], right[:10_000])(claimed[10_000:])
    assert calibration_error(zip(claimed, right, strict=True)) == pytest.approx(0.25, abs=0.01)
    assert calibration_error(zip(mended, right[10_000:], strict=True)) < 0.02
