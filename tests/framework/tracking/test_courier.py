import sqlite3
from contextlib import closing

from dimlab.scores.record import to_record
from dimlab.tracking.courier import Courier
from dimlab.tracking.location import locate
from dimlab.tracking.outbox import Outbox
from dimlab.tracking.settings import Tracking
from made_results import made_result


def test_a_killed_courier_is_replaced_and_a_damaged_file_holds_up_no_other():
    outbox = Outbox(locate(Tracking()))
    outbox.prepare()
    outbox.put("faces", "a", b"cut short")
    outbox.put("faces", "b", to_record(made_result(identity="b")))
    with Courier(Tracking()) as courier:
        courier._process.kill()
    assert (courier.error, outbox.waiting()) == ("", [])
    with closing(sqlite3.connect("mlflow.db")) as database:
        assert database.execute("SELECT status FROM runs").fetchall() == [("FINISHED",)]
