"""A mistake is an exception that names both sides, and sends nothing."""

import collections
import datetime
import pickle

import numpy as np
import weir
from channels import ChannelTest, flat


class Opening(ChannelTest):
    def test_ends_that_disagree_name_both_values_and_leave_the_channel_usable(self):
        right = {"dtype": "f8", "signal_dtype": "u8", "capacity": 64, "schema": "Tick/2"}
        with weir.open_sender(self.name, **right) as tx:
            tx.send(1)
        for wrong, message in [({"dtype": "f4"}, "float64 .size 8.*float32 .size 4"),
                               ({"dtype": "i8"}, "item type is float64.*int64"),
                               ({"dtype": ">f8"}, "float64.*>f8"),
                               ({"signal_dtype": "f8"}, "signal type is uint64.*float64"),
                               ({"signal_dtype": None}, "has signals, but this end has none"),
                               ({"capacity": 65}, "capacity is 64.* 65"),
                               ({"schema": "Tick/3"}, "Tick/2.*Tick/3")]:
            with self.subTest(wrong), self.assertRaisesRegex(weir.ChannelError, message):
                weir.open_receiver(self.name, **{**right, **wrong})
        with weir.open_receiver(self.name, **{**right, "capacity": 1}, any_capacity=True) as rx:
            self.assertEqual((rx.capacity, flat(rx)), (64, [1]))

    def test_a_number_of_the_wrong_kind_is_refused_whichever_language_comes_first(self):
        with weir.open_sender(self.name, "i8", "u8"):
            peer = self.start_peer("numbers", self.name, self.new_name(), 1024)
            self.assertRegex(peer.communicate(timeout=60)[1], "is int64.*is float64")

        back = self.new_name()
        with weir.open_sender(self.name, "f8", "u8") as tx:
            tx.send(1)
        self.assertEqual(self.start_peer("numbers", self.name, back, 1024).wait(60), 0)
        self.assertRaisesRegex(weir.ChannelError, "is float64.*is int64",
                               weir.open_receiver, back, "i8", "u8")

    def test_a_struct_meets_cpp_if_its_layout_is_the_same(self):
        fields = [("time", "u8"), ("position", "f4", 3), ("channel", "u2")]
        mark, back = [("number", "u8"), ("weights", "f8", 3)], self.new_name()
        padded = fields + [("padding", "u2")]
        self.assertEqual(np.dtype(padded).alignment, 1)
        with weir.open_sender(self.name, padded, mark, signal_alignment=32) as tx:
            tx.send((1, (2, 3, 4), 5, 0))
        self.assertEqual(self.start_peer("structs", self.name, back, 1024).wait(60), 0)

        self.assertRaisesRegex(weir.ChannelError, "size is 24.* 22.*align=True",
                               weir.open_receiver, back, fields, mark, signal_alignment=32)
        with weir.open_receiver(back, np.dtype(fields, align=True), mark,
                                signal_alignment=32) as rx:
            self.assertEqual(rx.receive()["channel"], [5])

    def test_structs_in_python_differ_by_any_field_and_not_by_how_they_were_written(self):
        fields = [(f"größe{i}", "f4") for i in range(40)]
        with weir.open_sender(self.name, fields):
            self.assertRaisesRegex(weir.ChannelError, "item type", weir.open_receiver, self.name,
                                   fields[:-1] + [("größe39", "i4")])
            weir.open_receiver(self.name, np.dtype(fields, align=True)).close()

    def test_what_cannot_be_shared_or_made_is_refused(self):
        for error, message, options in [
                (TypeError, "object", {"dtype": object}),
                (TypeError, "object", {"signal_dtype": [("a", "f8"), ("b", "O")]}),
                (TypeError, "None", {"dtype": None}),
                (ValueError, "size of 0", {"dtype": "S"}),
                (ValueError, "capacity is -1", {"capacity": -1}),
                (ValueError, "capacity is", {"capacity": 2**62}),
                (ValueError, "alignment is 16.* 8", {"alignment": 16}),
                (ValueError, "no '/'", {"name": "a/b"})]:
            with self.subTest(options), self.assertRaisesRegex(error, message):
                weir.open_sender(**{"name": self.name, "dtype": "f8", **options})


class Column:
    """Has what a pandas Series has for NumPy, and no way to be read value by value."""

    def __init__(self, values, dtype=None):
        self.values = np.array(values, dtype)

    def __array__(self, dtype=None, copy=None):
        return self.values


class Sending(ChannelTest):
    def test_values_are_never_changed_on_the_way(self):
        tx, rx = self.pair("i4", "u8")
        for error, message, values in [(TypeError, "float64.*int32", np.ones(2)),
                                       (TypeError, "int64.*int32", np.ones(2, "i8")),
                                       (TypeError, "object.*int32", np.array([1, 2], object)),
                                       (TypeError, "mask", np.ma.array([1], "i4", mask=[True])),
                                       (ValueError, "None does not fit.*int32", [1, None]),
                                       (ValueError, "'1' does not fit", "1"),
                                       (ValueError, "'1' does not fit", b"1"),
                                       (ValueError, "nan does not fit", float("nan")),
                                       (ValueError, "1.5 does not fit", [1, 1.5]),
                                       (ValueError, "does not fit", np.int64(2**40)),
                                       (ValueError, "does not fit", [2**40])]:
            with self.subTest(values), self.assertRaisesRegex(error, message):
                tx.send(values)
        self.assertRaisesRegex(ValueError, "-1 does not fit", tx.signal, -1)
        self.assertRaisesRegex(ValueError, "one value", tx.signal, [1, 2])
        tx.close()
        self.assertEqual(list(rx), [])

    def test_a_value_that_its_new_type_cannot_hold_is_refused(self):
        far = np.array(["2000-01-01", "2500-01-01"], "M8[D]")
        nested, swapped = ([("at", [(name, "i4") for name in names])] for names in ("xy", "yx"))
        point = collections.namedtuple("point", "y x")
        for dtype, refused in [
                ("f8", [[2**53 + 1], np.array([1, 2**53 + 1]), np.array([2**64 - 1], "u8"),
                        Column([2**63 - 1]), np.timedelta64(1, "s"), [np.ma.masked], 1j]),
                ("c16", [np.array([2**53 + 1]), 10**400]),
                ("f4", [0.1, 1e300, np.float64(0.1), Column([0.1]), 2**24 + 1]),
                ("u8", [Column([-1]), Column([np.nan]), Column([2.0**64]), Column([None]), 2**64]),
                ("?", [2, Column([2])]),
                ("M8[ns]", [far, far[1], list(far), [far], Column(far), datetime.date(2500, 1, 1),
                            "2500-01-01", "2500-01-01T00:00:00.000000001", np.arange(2), 1.5]),
                ("M8[D]", [datetime.datetime(2020, 1, 1, 12), np.timedelta64(1, "D")]),
                ("m8[s]", [np.array([1500], "m8[ns]"), np.timedelta64(1500, "ns"), np.arange(2),
                           [np.array([1500], "m8[ns]")], Column([1500], "m8[ns]"),
                           datetime.timedelta(seconds=1.5), datetime.timedelta(days=999_999_999)]),
                ("m8", [np.timedelta64(1, "s")]),
                ("V4", [b"abcde", np.zeros(1, "V2")]),
                (nested, [np.zeros(1, swapped), list(np.zeros(1, swapped)), (point(1, 2),)]),
                ([("at", "f8", 2)], [np.array([((0, 2**53 + 1),)], [("at", "i8", 2)])])]:
            tx, _ = self.pair(dtype, dtype)
            for values in refused:
                with self.subTest(dtype=dtype, values=values):
                    self.assertRaises((TypeError, ValueError), tx.send, values)
                    self.assertEqual(tx.position, 0)

    def test_a_value_that_it_can_hold_arrives(self):
        days = np.array(["2000-01-01", "NaT"], "M8[D]")
        for dtype, expected, forms in [
                ("f8", [2**60, -1], [[2**60, -1], np.array([2**60, -1]), Column([2**60, -1])]),
                ("f4", [0.5, np.nan], [[0.5, np.nan], Column([0.5, np.nan])]),
                ("u1", [1, 255], [Column([1, 255]), Column([1, 255], object), [True, 255.0],
                                  [np.array([1, 255])]]),
                ("c8", [1j, 2, 0.5], [[1j, 2, 0.5]]),
                ("U2", ["a", "bc"], [Column(["a", "bc"], object)]),
                ("M8[ns]", days, [days, list(days), Column(days), ["2000-01-01", "NaT"],
                                  [datetime.date(2000, 1, 1), None]]),
                ("m8[s]", np.array([2], "m8[s]"), [2, datetime.timedelta(seconds=2),
                                                   Column([2 * 10**9], "m8[ns]")])]:
            tx, rx = self.pair(dtype)
            for values in forms:
                with self.subTest(dtype=dtype, values=values):
                    tx.send(values)
                    np.testing.assert_array_equal(rx.receive(0), expected)

    def test_neither_are_the_fields_of_a_tuple(self):
        tx, rx = self.pair([("tag", "S2"), ("inner", [("counts", "u1", 2)])], None)
        self.assertRaisesRegex(ValueError, "b'abc' does not fit", tx.send, (b"abc", ((1, 2),)))
        self.assertRaisesRegex(ValueError, "256 does not fit", tx.send, [(b"a", ((1, 256),))])
        tx.send((b"ab", ((1, 255),)))
        self.assertEqual(rx.receive().tobytes(), b"ab\1\xff")

    def test_fields_and_shapes_must_be_the_channels(self):
        tx, _ = self.pair([("x", "f4"), ("y", "f4")], None)
        self.assertRaisesRegex(TypeError, "'y'.*'x'.*'x'.*'y'", tx.send,
                               np.zeros(1, [("y", "f4"), ("x", "f4")]))
        self.assertRaises(TypeError, tx.send, [1.0, 2.0])
        self.assertRaisesRegex(ValueError, "without a signal_dtype", tx.signal, 1)
        self.assertRaisesRegex(TypeError, "name", pickle.dumps, tx)
        tx, _ = self.pair(("f4", 3))
        self.assertRaisesRegex(ValueError, r"\(3, 2\).*\(3,\)", tx.send, np.zeros((3, 2), "f4"))
