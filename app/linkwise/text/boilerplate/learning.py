"""Tell a collection's templates and footers from its common phrases, subjects and copies."""

import math

import numpy as np

from linkwise.arrays import Ints, Mask
from linkwise.arrays.loops import looked_up
from linkwise.arrays.ragged import distinct, run_starts, span_positions
from linkwise.text.boilerplate.spans import Boilerplate
from linkwise.text.boilerplate.titles import NO_RULES, dictated_words
from linkwise.text.boilerplate.windows import Windows, lone_word_keys, mixed
from linkwise.text.lexicon import PUNCTUATION, Lexicon
from linkwise.text.texts import Text, Texts

_FEWEST_PAGES = 8
_FEWEST_OWN_WORDS, _LEAST_OWN_SHARE = 3, 0.01
_SHARE_UNDER_ONE_TITLE = 0.1
_FEWEST_TEMPLATE_WORDS = 8
_SHARE_FOR_A_LONE_LINE = 0.25
_TOGETHER = 0.7
_MOST_OF_A_PAGE = 0.6
_FEWEST_SENTENCE_WORDS = 8
_FEWEST_LABELS = 2
_SENTENCE_ENDS, _LABEL_ENDS = ".!。！", ":?|：？"
# These bound the work, whatever the collection's size.
_SAMPLE_TOKENS = 1_500_000
_EDGE_TOKENS = 4000
_MOST_GROUPS = 1000
_MOST_TEMPLATES_WITH_TITLES = 16


def learn_boilerplate(texts: Texts, lexicon: Lexicon, collection_size: int) -> Boilerplate:
    """`texts` are all of a collection's, or its newest."""
    fewest = max(_FEWEST_PAGES, math.sqrt(collection_size) / 2)
    if len(texts) < fewest:
        return Boilerplate()
    sample = _sample(texts)
    size = collection_size * len(sample) / len(texts)
    fewest = max(_FEWEST_PAGES, fewest * len(sample) / len(texts))
    is_word = looked_up(lexicon.form_terms, sample.forms.values) != PUNCTUATION
    windows = Windows(sample, is_word, lexicon)

    ordered = np.sort(windows.keys)
    firsts = run_starts(ordered)
    keys = ordered[firsts[np.diff(firsts, append=len(ordered)) >= fewest]]
    if not len(keys):
        return Boilerplate()
    found, numbers = Boilerplate(keys).find(windows.keys)
    pages = windows.word_offsets.searchsorted(windows.starts.take(found), "right") - 1
    held, holders = np.divmod(distinct(numbers << 32 | pages), 1 << 32)
    counts = np.bincount(held)

    # Copies share everything, so only a page that also says something rarer is evidence.
    is_witness = 2 * _rarity(windows, found, counts[numbers])[holders] <= counts[held]
    # Prose that is most of a page is its content, unless it is a long footer under a short note.
    is_widespread = counts >= _SHARE_FOR_A_LONE_LINE * size
    is_mostly_shared, own_words = _shared_prose(windows, found, sample, lexicon)
    is_footer = is_widespread[held] & (own_words[holders] >= _FEWEST_SENTENCE_WORDS)
    is_witness &= is_footer | ~is_mostly_shared[holders]
    witnesses = np.bincount(held[is_witness], minlength=len(keys))
    # And the editions of one page differ, but keep their title.
    titled = distinct(held[is_witness] << 32 | _title_numbers(sample)[holders[is_witness]])
    is_shared = np.bincount(titled >> 32, minlength=len(keys)) >= fewest
    is_shared |= witnesses >= max(fewest, _SHARE_UNDER_ONE_TITLE * size)
    if not is_shared.any():
        return Boilerplate()

    is_widespread &= ~np.isin(keys, _list_numbers(lexicon))
    weights = _weights(windows, found, numbers, is_widespread)
    kept = is_shared[held]
    keys, held, holders = keys[is_shared], (is_shared.cumsum() - 1)[held[kept]], holders[kept]
    in_template, cores = _in_templates(held, holders, weights[is_shared])
    rules = [
        np.array([[keys[core], word]], np.uint64)
        for core in cores[:_MOST_TEMPLATES_WITH_TITLES].tolist()
        for word in dictated_words(sample, holders[held == core], lexicon, _TOGETHER)
    ]
    return Boilerplate(keys[in_template], np.concatenate([NO_RULES, *rules]))


def _sample(texts: Texts) -> Texts:
    lengths = np.diff(texts.forms.offsets)
    if lengths.sum() <= _SAMPLE_TOKENS:
        return texts
    order = np.random.default_rng(0).permutation(len(texts))
    count = np.minimum(lengths, 2 * _EDGE_TOKENS)[order].cumsum().searchsorted(_SAMPLE_TOKENS)
    return Texts.of([_edges(texts[number]) for number in order[:count].tolist()])


def _edges(text: Text) -> Text:
    if len(text.forms) <= 2 * _EDGE_TOKENS:
        return text
    kept = np.ones(len(text.forms), bool)
    kept[_EDGE_TOKENS:-_EDGE_TOKENS] = False
    return text.only(kept)


def _rarity(windows: Windows, found: Ints, counts: Ints) -> Ints:
    """By page: how many pages share its rarest few words; the most possible if it has too few."""
    shared_by = np.zeros(len(windows.tokens), np.int64)
    np.maximum.at(shared_by, windows.words_of(found), counts.repeat(windows.sizes.take(found)))
    lengths = np.diff(windows.word_offsets)
    shared_by |= np.arange(len(lengths)).repeat(lengths) << 32
    shared_by.sort()
    few = np.maximum(_FEWEST_OWN_WORDS, (_LEAST_OWN_SHARE * lengths).astype(np.int64))
    rarest = shared_by.take(windows.word_offsets[:-1] + few - 1, mode="clip") & 0xFFFFFFFF
    return np.where(lengths >= few, rarest, len(lengths))


def _shared_prose(
    windows: Windows, found: Ints, texts: Texts, lexicon: Lexicon
) -> tuple[Mask, Ints]:
    """By page: whether shared sentences are most of it, and how many words it has of its own.

    A page with shared labels, such as `Mood:` or a heading, is a form, however wordy.
    """
    is_shared = np.zeros(len(windows.tokens), bool)
    is_shared[windows.words_of(found)] = True
    clauses = windows.starts.take(windows.clause_firsts)
    lengths = np.diff(clauses, append=len(is_shared))
    shared = np.add.reduceat(is_shared, clauses, dtype=np.int64)
    endings = texts.forms.values.take(windows.tokens[clauses + lengths - 1] + 1, mode="clip")

    def ends_in(marks: str) -> Mask:
        return np.isin(endings, [*map(lexicon.forms.find, marks)])

    is_sentence = ends_in(_SENTENCE_ENDS) | (lengths >= _FEWEST_SENTENCE_WORDS)
    is_sentence &= ~ends_in(_LABEL_ENDS)
    pages = windows.word_offsets.searchsorted(clauses, "right") - 1
    prose, labels, own = (
        np.bincount(pages, counts, len(texts)).astype(np.int64)
        for counts in (shared * is_sentence, (shared > 0) & ~is_sentence, lengths - shared)
    )
    is_most = prose >= _MOST_OF_A_PAGE * np.diff(windows.word_offsets)
    return is_most & (labels < _FEWEST_LABELS), own


def _title_numbers(texts: Texts) -> Ints:
    """By page. Untitled pages differ."""
    lengths = texts.title_lengths
    hashes = np.where(lengths > 0, 0, np.arange(len(texts))).astype(np.uint64)
    forms = texts.forms.values[span_positions(texts.forms.offsets[:-1], lengths)]
    in_order = mixed(forms + (span_positions(0 * lengths, lengths) << 32))
    np.add.at(hashes, np.arange(len(texts)).repeat(lengths), in_order)
    return np.unique(hashes, return_inverse=True)[1]


def _list_numbers(lexicon: Lexicon) -> Ints:
    """The keys of `1.`, `2.` and so on, which open lines in all kinds of pages."""
    return lone_word_keys(np.array([lexicon.forms.find(str(number)) for number in range(100)]))


def _weights(windows: Windows, found: Ints, numbers: Ints, is_widespread: Mask) -> Ints:
    """By key: the words that it adds to a template. A phrase within a clause weighs little."""
    starts = windows.starts.take(found)
    opens_clause = np.zeros(len(windows.starts), bool)
    opens_clause[windows.clause_firsts] = True
    opens_line = (starts == 0) | (windows.line_of(starts) != windows.line_of(starts - 1))
    uses = np.bincount(numbers)

    def mostly(holds: Mask) -> Mask:
        return np.asarray(np.bincount(numbers, holds) >= _TOGETHER * uses)

    sizes = np.zeros(len(uses), np.int64)
    sizes[numbers] = windows.sizes.take(found)
    weights = np.where(mostly(opens_clause.take(found)), sizes, 1)
    return np.where(is_widespread & mostly(opens_line), _FEWEST_TEMPLATE_WORDS, weights)


def _in_templates(held: Ints, holders: Ints, weights: Ints) -> tuple[Mask, Ints]:
    """Whether each key is a template's, and one key of each template. `held` ascends.

    A template is enough words that the same pages hold; a name or a turn of phrase comes and goes
    by itself.
    """
    firsts = run_starts(held)
    same_pages = np.add.reduceat(mixed(holders), firsts)
    _, examples, groups = np.unique(same_pages, return_index=True, return_inverse=True)
    weights, counts = np.bincount(groups, weights), np.bincount(held)[examples]
    chosen = np.argsort(-weights * counts, kind="stable")[:_MOST_GROUPS]
    pages = np.zeros((len(chosen), holders.max() // 64 + 1), np.uint64)  # a bit for each
    own = holders[span_positions(firsts[examples[chosen]], counts[chosen])].astype(np.uint64)
    at = np.arange(len(chosen)).repeat(counts[chosen]), own >> 6
    np.bitwise_or.at(pages, at, np.uint64(1) << (own & 63))
    shared = np.array([np.bitwise_count(pages & row).sum(axis=1) for row in pages])
    # Row a, column b: whether most of b's pages hold a.
    goes_with = shared >= _TOGETHER * counts[chosen]
    are_alike = goes_with & goes_with.T
    is_core = are_alike @ weights[chosen] >= _FEWEST_TEMPLATE_WORDS
    in_template = weights >= _FEWEST_TEMPLATE_WORDS
    in_template[chosen] = goes_with[:, is_core].any(axis=1)
    is_first = is_core & ~(np.tril(are_alike, -1) & is_core).any(axis=1)
    return in_template[groups], examples[chosen[is_first]]
