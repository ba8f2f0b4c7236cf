import sqlite3
from contextlib import ExitStack, closing
from pathlib import Path

from dimlab.scores.record import to_record
from dimlab.tracking.courier import Courier
from dimlab.tracking.settings import Tracking
from made_results import made_result


def test_commands_that_share_a_new_store_all_log_and_a_later_error_is_told():
    record = Path("record.zip")
    record.write_bytes(to_record(made_result()))
    Path("damaged.zip").touch()
    with ExitStack() as stack:
        couriers = [stack.enter_context(Courier(Tracking())) for _ in range(2)]
        for courier in couriers:
            courier.log(record)
        couriers[1].log(Path("damaged.zip"))
    assert couriers[0].error == ""
    assert "damaged.zip is damaged" in couriers[1].error
    with closing(sqlite3.connect("mlflow.db")) as database:
        runs = database.execute("SELECT status, experiment_id FROM runs").fetchall()
    assert runs == [("FINISHED", 1)] * 2
