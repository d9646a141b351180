import pyarrow as pa

from ripplerank_ingest.files import spill


def test_rows_spilled_in_many_pieces_come_back_by_key_and_in_order(monkeypatch):
    monkeypatch.setattr(spill, "BUFFER_BYTES", 10_000)
    schema = pa.schema({"key": pa.string(), "row": pa.int64()})
    rows = spill.Spill(schema)
    for start in range(0, 20_000, 500):
        numbers = range(start, start + 500)
        rows.add(pa.record_batch([[f"page{n % 1000}" for n in numbers], numbers], schema=schema))

    found = {}
    for part in rows.parts():
        table = pa.Table.from_batches(part)
        keys = table["key"].to_pylist()
        assert found.keys().isdisjoint(keys)
        assert len(table) < 500
        for key, row in zip(keys, table["row"].to_pylist(), strict=True):
            found.setdefault(key, []).append(row)
    assert found == {f"page{n}": list(range(n, 20_000, 1000)) for n in range(1000)}
