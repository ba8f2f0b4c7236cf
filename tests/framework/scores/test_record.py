import json
from io import BytesIO
from zipfile import ZipFile

import numpy as np
import pytest

from dimlab import InputError
from dimlab.scores.record import from_record, to_record
from made_results import assert_same, made_result


def with_members(record, members):
    changed = BytesIO()
    with ZipFile(BytesIO(record)) as old, ZipFile(changed, "w") as new:
        for name in old.namelist():
            new.writestr(name, members.get(name, old.read(name)))
    return changed.getvalue()


def header_of(record):
    return json.loads(ZipFile(BytesIO(record)).read("record.json"))


@pytest.mark.parametrize("seed", range(5))
def test_ragged_runs_round_trip(seed):
    random = np.random.default_rng(seed)
    curves = [random.random(random.integers(1, 9)) for _ in range(random.integers(1, 6))]
    config = {"array": [1, None], "tuple": {"dict": "é"}}
    result = made_result("顔 =1+1", curves, np.int64(2), config=config, notes=("a", "b"))
    assert_same(from_record(to_record(result)), result)


def test_a_failed_run_round_trips():
    result = made_result(curves=(), status="failed", reason="boom", traceback="Traceback\n  line")
    assert_same(from_record(to_record(result)), result)


def test_fields_may_come_and_go_within_a_version():
    record = to_record(made_result(reason="short"))
    header = header_of(record)
    header["result"]["RunResult"]["added_later"] = 1
    del header["result"]["RunResult"]["reason"]
    assert_same(from_record(with_members(record, {"record.json": json.dumps(header)})), made_result())


def test_a_newer_or_truncated_record_is_named():
    record = to_record(made_result())
    newer = with_members(record, {"record.json": json.dumps(header_of(record) | {"version": 99})})
    with pytest.raises(InputError, match="newer format 99"):
        from_record(newer)
    with pytest.raises(InputError, match="x is damaged"):
        from_record(record[:200], "x")


def test_pickled_arrays_are_refused():
    pickled = BytesIO()
    np.save(pickled, np.array([None] * 6))
    with pytest.raises(InputError, match="allow_pickle"):
        from_record(with_members(to_record(made_result()), {"accuracy.f8.npy": pickled.getvalue()}))
