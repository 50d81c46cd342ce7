from hypothesis import given
from hypothesis import strategies as st

from arabic_dialects.shared.batching import by_length


@given(st.lists(st.integers(1, 50)), st.integers(1, 120), st.integers(1, 9), st.booleans())
def test_batches_cover_everything_and_are_as_full_as_allowed(lengths, budget, most, padded):
    def cost(sizes):
        return len(sizes) * max(sizes) if padded else sum(sizes)

    batches = [batch.tolist() for batch in by_length(lengths, budget, most, padded=padded)]
    assert sorted(n for batch in batches for n in batch) == list(range(len(lengths)))
    for batch, following in zip(batches, [*batches[1:], None], strict=False):
        sizes = [lengths[n] for n in batch]
        assert len(batch) == 1 or (cost(sizes) <= budget and len(batch) <= most)
        assert not following or len(batch) == most or cost([*sizes, lengths[following[0]]]) > budget
