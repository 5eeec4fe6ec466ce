from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from scipy import sparse
from torch.overrides import TorchFunctionMode

from linkwise.errors import TrainingError
from linkwise.models.settings import AdjEncSettings
from linkwise_worker.fitting.adjenc import descent as adjenc
from linkwise_worker.fitting.adjenc import loss as losses
from linkwise_worker.fitting.adjenc.batches import ColumnSampler, input_features, neighbourhoods
from linkwise_worker.fitting.adjenc.weights import Weights
from linkwise_worker.fitting.interface import FitContext
from linkwise_worker.fitting.matrices import either_way
from tests.models.networks import fit, matrix, network_of, planted, purity, random_network, unseen

TOPICS = 6
NETWORK = random_network()
LINKS = either_way(NETWORK.links)
REFLEXIVE = torch.tensor(LINKS.toarray() + np.eye(9))


def literal_inputs(reads_links):
    logs = torch.log(1 + torch.tensor(NETWORK.counts.toarray(), dtype=torch.float64))
    words = logs / logs.max(dim=1, keepdim=True).values
    return torch.cat([words, REFLEXIVE], dim=1) if reads_links else words


def literal_loss(inputs, w, c, b, contraction=0.0, k_sparse=0, noise=0.0):
    """Equations 1 to 6, one document and one neighbour at a time."""

    def encode(d):
        return torch.tanh(w.T @ d + b)

    hidden = [encode(d + noise * torch.randn_like(d)) for d in inputs]
    total = 0
    for target, row in enumerate(REFLEXIVE):
        neighbours = row.nonzero()[:, 0].tolist()
        scores = [torch.exp(hidden[target] @ hidden[other]) for other in neighbours]
        mixed = sum(e / sum(scores) * hidden[n] for e, n in zip(scores, neighbours, strict=True))
        if k_sparse:
            order = mixed.argsort().tolist()
            kept = [i for i in order[: k_sparse // 2] if mixed[i] < 0]
            kept += [i for i in order[-k_sparse // 2 :] if mixed[i] > 0]
            mixed = mixed * torch.tensor([i in kept for i in range(TOPICS)])
        decoded = torch.sigmoid(w @ mixed + c)
        for d in inputs[neighbours]:
            total = total - (d * torch.log(decoded) + (1 - d) * torch.log(1 - decoded)).sum()
            if contraction:
                slopes = torch.func.jacrev(encode)(inputs[target])
                total = total + contraction * (slopes**2).sum()
    return total


class Case:
    """Random weights on the tiny network, for the fast loss and for the literal one."""

    def __init__(self, reads_links=True, shards=1, **variant):
        self.rng = np.random.default_rng(0)
        features = input_features(NETWORK.counts, LINKS if reads_links else None)
        self.width = features.shape[1]
        shapes = ((self.width, TOPICS), self.width, TOPICS)
        w, c, b = (0.4 * self.rng.standard_normal(shape, np.float32) for shape in shapes)
        self.weights = Weights(
            w, c, AdjEncSettings(topics=TOPICS, **variant), torch.device("cpu"), 0
        )
        self.weights.bias += torch.from_numpy(b)
        targets = np.array_split(self.rng.permutation(9), shards)
        self.batch = [neighbourhoods(features, LINKS, part, 9, self.rng) for part in targets]
        self.leaves = [torch.tensor(a, dtype=torch.float64, requires_grad=True) for a in (w, c, b)]
        self.literal = lambda: literal_loss(literal_inputs(reads_links), *self.leaves, **variant)

    def fast(self, columns=None):
        sampler = ColumnSampler(np.geomspace(0.5, 0.05, self.width), columns or self.width)
        loss, rows, *gradients = self.weights.gradients(self.batch, *sampler.draw(self.rng))
        assert rows.tolist() == list(range(self.width))
        return np.concatenate([[loss], *(9 * gradient.numpy().ravel() for gradient in gradients)])

    def slow(self):
        loss = self.literal()
        gradients = torch.autograd.grad(loss, self.leaves)
        return np.concatenate([[loss.item()], *(part.numpy().ravel() for part in gradients)])


def assert_same_mean(samples, expected, expected_error=0.0):
    """Within five standard errors, for the loss and for every entry of its gradient."""
    error = np.hypot(np.std(samples, axis=0) / np.sqrt(len(samples)), expected_error)
    assert (np.abs(np.mean(samples, axis=0) - expected) <= 5 * error + 1e-3).all()


@pytest.mark.parametrize("variant", [{}, {"contraction": 0.3}, {"k_sparse": 4}, {"k_sparse": 3}])
@pytest.mark.parametrize("reads_links", [False, True])
@pytest.mark.parametrize("shards", [1, 4])
def test_the_exact_loss_and_its_gradient_follow_the_equations(reads_links, shards, variant):
    case = Case(reads_links, shards, **variant)
    assert_allclose(case.fast(), case.slow(), rtol=1e-4, atol=1e-4)


def test_noise_on_the_topics_equals_noise_on_every_input():
    torch.manual_seed(0)
    case = Case(noise=0.5)
    fast, slow = [case.fast() for _ in range(400)], [case.slow() for _ in range(200)]
    error = np.std(slow, axis=0) / np.sqrt(len(slow))
    assert_same_mean(fast, np.mean(slow, axis=0), error)
    assert np.std(fast, axis=0)[0] == pytest.approx(np.std(slow, axis=0)[0], rel=0.25)
    with pytest.raises(AssertionError):
        assert_same_mean([Case().fast()], np.mean(slow, axis=0), error)


def test_sampled_columns_estimate_the_loss_and_its_gradient_without_bias():
    case = Case(contraction=0.3)
    samples = [case.fast(columns=5) for _ in range(800)]
    assert np.std(samples, axis=0)[0] > 1
    assert_same_mean(samples, case.slow())


def test_columns_that_are_dealt_out_to_shards_estimate_them_without_bias():
    case, samples = Case(shards=3), []
    features = input_features(NETWORK.counts, LINKS)
    for _ in range(500):
        targets = np.split(case.rng.permutation(9), 3)
        case.batch = [neighbourhoods(features, LINKS, part, 9, case.rng) for part in targets]
        samples.append(case.fast(columns=12))
    assert_same_mean(samples, case.slow())


def test_every_neighbour_of_a_hub_is_sampled_equally_often():
    links = np.zeros((8, 8))
    links[0, 1:] = 1
    features, rng = sparse.eye_array(8, format="csr"), np.random.default_rng(0)
    batch = neighbourhoods(features, matrix(links), np.zeros(7000, int), 3, rng)
    times = np.bincount(batch.documents[batch.pair_neighbours])
    assert_allclose(times, [7000] + [3000] * 7, rtol=0.05)


@pytest.mark.parametrize("name", ["adjenc", "adjenc-x"])
def test_inference_is_the_encoder_alone(name):
    model = fit(name, NETWORK, form="paper", topics=TOPICS, epochs=2).model
    weights = np.vstack([model.word_vectors, model.link_vectors])
    inputs = literal_inputs(name == "adjenc-x").numpy()
    assert_allclose(model.fitted.vectors, np.tanh(inputs @ weights + model.bias), atol=1e-5)
    inputs[:, 12:] -= np.eye(9, inputs.shape[1] - 12)  # an unseen document has no column of its own
    vectors = model.embed(unseen(NETWORK.counts.toarray(), LINKS.toarray())).vectors
    assert_allclose(vectors, np.tanh(inputs @ weights + model.bias), atol=1e-5)


@pytest.mark.parametrize("sampled", [False, True])
@pytest.mark.parametrize(
    "variant", [{}, {"noise": 0.25}, {"contraction": 0.01}, {"k_sparse": True}]
)
def test_training_finds_communities_that_its_start_does_not(variant, sampled, monkeypatch):
    if sampled:
        for limit, value in (
            ("EXACT_CELLS", 0),
            ("SAMPLED_COLUMNS", 60),
            ("SAMPLED_NEIGHBOURS", 3),
        ):
            monkeypatch.setattr(adjenc, f"_{limit}", value)
    network, labels = planted(on_subject=0.1)
    start = fit("adjenc-x", network, topics=8, epochs=1, learning_rate=1e-9).model
    model = fit("adjenc-x", network, topics=8, epochs=25, learning_rate=0.01, **variant).model
    assert purity(start.fitted.vectors, labels) < 0.6
    assert purity(model.fitted.vectors, labels) > 0.9


def test_rarely_sampled_columns_do_not_run_away(monkeypatch):
    monkeypatch.setattr(adjenc, "_EXACT_CELLS", 0)
    monkeypatch.setattr(adjenc, "_SAMPLED_COLUMNS", 1)
    network, labels = planted()
    model = fit("adjenc-x", network, topics=8, epochs=40, learning_rate=0.02).model
    assert purity(model.fitted.vectors, labels) > 0.6  # chance is 0.25; at full steps it diverges


def test_long_documents_do_not_saturate_the_topics():
    network, labels = planted(words=4000, length=4000, on_subject=0.05)
    vectors = fit("adjenc", network, form="paper", epochs=5).model.fitted.vectors
    assert np.mean(np.abs(vectors) > 0.99) < 0.01
    assert purity(vectors, labels) > 0.75


def test_a_fit_leaves_counts_that_came_out_of_order_with_their_words():
    counts = sparse.csr_array(
        (np.float32([1, 2, 3, 4]), np.int32([2, 0, 1, 0]), np.int32([0, 2, 4])), (2, 3)
    )
    network = replace(network_of(counts.toarray()), counts=counts)
    fit("adjenc", network, epochs=1)
    assert network.counts.toarray().tolist() == [[2, 0, 1], [4, 3, 0]]


def test_a_diverging_run_fails_and_names_the_setting():
    with pytest.raises(TrainingError, match=r"adjenc-x diverged.*learning_rate below 1$"):
        fit("adjenc-x", planted()[0], topics=64, learning_rate=1, epochs=3)


def test_a_default_run_that_diverges_is_repeated_more_slowly(monkeypatch):
    learn, notes = Weights.learn, []

    def with_long_steps(weights, batch, columns, column_weights, paces):
        return learn(weights, batch, columns, column_weights, paces * stretch)

    monkeypatch.setattr(Weights, "learn", with_long_steps)
    network, labels = planted()
    stretch = 150
    context = FitContext(device="cpu", note=notes.append)
    fitted = fit("adjenc-x", network, context, topics=64, epochs=3)
    rate = fitted.settings.learning_rate
    assert notes == [f"adjenc-x diverged at learning_rate 0.006, and was trained again at {rate}."]
    assert rate < 0.006 and purity(fitted.model.fitted.vectors, labels) > 0.5

    stretch = 100_000
    with pytest.raises(TrainingError, match=r"learning_rate below 9.375e-05$"):
        fit("adjenc-x", network, topics=64, epochs=1)


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a CUDA that does not work")
def test_auto_leaves_a_gpu_that_fails_and_says_so(monkeypatch):
    on_cpu, notes = fit("adjenc", NETWORK, epochs=2), []
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    fitted = fit("adjenc", NETWORK, FitContext(note=notes.append), epochs=2)
    assert_allclose(fitted.model.vectors, on_cpu.model.vectors)
    (note,) = notes
    assert note.startswith("Trained on the CPU, since the GPU failed: ") and "CUDA" in note


def test_no_float64_is_put_on_a_gpu(monkeypatch):
    """Apple's have none. Tensors without data stand in for one."""
    sent, tensor, seen = set(), torch.from_numpy, set()
    monkeypatch.setattr(torch, "from_numpy", lambda a: sent.add(a.dtype.name) or tensor(a))
    fit("adjenc-x", NETWORK, epochs=1, noise=0.2, contraction=0.01, k_sparse=True)
    assert "float32" in sent and "float64" not in sent

    class Watching(TorchFunctionMode):
        def __torch_function__(self, function, types, args=(), kwargs=None):
            if function is torch.Tensor.cpu:
                return torch.ones(args[0].shape)
            if function is torch.Tensor.normal_:
                return args[0]
            if isinstance(result := function(*args, **kwargs or {}), torch.Tensor):
                seen.add((result.device.type, result.dtype))
            return result

    shapes = {"decoder": (12, TOPICS), "column_weights": (12,), "projections": (9, TOPICS)}
    inputs = {name: torch.empty(shape, device="meta") for name, shape in shapes.items()}
    with Watching():
        noise = losses._projected_noise(SimpleNamespace(**inputs), None)
    assert noise.is_meta and ("meta", torch.float64) not in seen


@pytest.mark.parametrize("device", ["cuda:99", "abacus", "meta"])
def test_an_absent_device_fails_and_is_named(device):
    with pytest.raises(TrainingError, match=f"LINKWISE_DEVICE is '{device}'"):
        fit("adjenc", NETWORK, FitContext(device=device))


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
@pytest.mark.parametrize("variant", [{}, {"noise": 0.25, "contraction": 0.01, "k_sparse": True}])
def test_auto_trains_on_the_gpu(variant):
    network, labels = planted()
    torch.cuda.reset_peak_memory_stats()
    before = torch.cuda.memory_allocated()
    model = fit("adjenc-x", network, FitContext(), topics=8, **variant).model
    assert torch.cuda.max_memory_allocated() > before + model.link_vectors.nbytes
    assert purity(model.fitted.vectors, labels) > 0.9
