import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from kafka import codec
from kafka.record import default_records
from kafka.record.default_records import DefaultRecordBatchBuilder

from ripplerank_ingest.kafka.records import Unreadable, read_runs, split_batches
from ripplerank_ingest.limits import MAX_MESSAGE_BYTES

NONE, GZIP, SNAPPY, LZ4, ZSTD = range(5)


def batch_of(values, compression=NONE, key=None, headers=(), step_ms=0):
    builder = DefaultRecordBatchBuilder(2, compression, False, -1, -1, -1, batch_size=2**31)
    for offset, value in enumerate(values):
        builder.append(offset, 10**12 + offset * step_ms, key, value, list(headers))
    return bytes(builder.build())


def unpack(data, start=0):
    (batch,) = split_batches(data)
    runs = list(read_runs(batch, start))
    assert runs[-1].end == batch.end
    values = [pair for run in runs for pair in zip(run.offsets, run.values, strict=True)]
    return values, [offset for run in runs for offset in run.oversized]


@pytest.fixture
def bare_snappy(monkeypatch):
    """Snappy without Java's framing, as librdkafka writes it."""
    monkeypatch.setattr(default_records, "snappy_encode", lambda data: codec.snappy_encode(data, False))


sizes = st.sampled_from([0, 1, 55, 63, 64, 65, 8180, 8191, 8192, 400_000, 2**20 - 12, 2**20 + 1])
blobs = st.none() | st.builds(lambda size, byte: bytes([byte]) * size, sizes, st.integers(0, 255))


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    values=st.lists(blobs, min_size=1, max_size=8),
    compression=st.sampled_from([NONE, SNAPPY, LZ4, ZSTD]),
    key=st.sampled_from([None, b"", b"a.example", b"k" * 64, b"k" * 9000]),
    headers=st.sampled_from([(), [("trace", b"\xff" * 200)]]),
    step_ms=st.sampled_from([0, -5, 10**9]),
    start=st.integers(0, 7),
)
def test_any_batch_gives_back_its_values_from_any_offset(values, compression, key, headers, step_ms, start):
    start %= len(values)
    expected = [(offset, value) for offset, value in enumerate(values) if value and offset >= start]
    assert unpack(batch_of(values, compression, key, headers, step_ms), start) == (expected, [])


def test_many_small_messages_keep_their_offsets_across_reads():
    values = [b"%0100d" % number for number in range(30_000)]
    assert unpack(batch_of(values, LZ4), 12_345)[0] == list(enumerate(values))[12_345:]


@pytest.mark.parametrize("compression", [GZIP, SNAPPY, LZ4, ZSTD])
def test_a_compression_bomb_is_passed_over_alone_in_little_memory(compression):
    data = batch_of([b"before", bytes(100 * 2**20), b"after"], compression)
    tracemalloc.start()
    try:
        assert unpack(data) == ([(0, b"before"), (2, b"after")], [1])
        assert tracemalloc.get_traced_memory()[1] < 16 * 2**20
    finally:
        tracemalloc.stop()


def test_a_message_at_the_limit_is_read_and_one_byte_more_is_not():
    at_limit = bytes(MAX_MESSAGE_BYTES)
    values, oversized = unpack(batch_of([at_limit, at_limit + b"x", b"after"], ZSTD))
    assert ([(offset, len(value)) for offset, value in values], oversized) == (
        [(0, MAX_MESSAGE_BYTES), (2, 5)],
        [1],
    )


def test_bare_snappy_is_read(bare_snappy):
    assert unpack(batch_of([b"a" * 500, b"b" * 500], SNAPPY))[0] == [(0, b"a" * 500), (1, b"b" * 500)]


def test_a_bomb_in_bare_snappy_has_its_whole_batch_listed_as_oversized(bare_snappy):
    assert unpack(batch_of([b"before", bytes(100 * 2**20)], SNAPPY)) == ([], [0, 1])


def test_a_batch_that_the_fetch_cut_short_is_left_for_the_next():
    whole = batch_of([b"one"])
    for cut in range(len(whole)):
        assert len(list(split_batches(whole + whole[:cut]))) == 1


def test_a_damaged_batch_is_refused():
    with pytest.raises(Unreadable, match="checksum"):
        list(split_batches(batch_of([b"one"]).replace(b"one", b"two")))
