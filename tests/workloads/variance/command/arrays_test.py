""".npy files and raw binary."""

import gzip
import io
import math
import os
import unittest

import numpy as np

from variance_case import VarianceTest, exact_variance, npy, npy_header

RANDOM = np.random.default_rng(1)
SMALL = RANDOM.integers(0, 100, (3, 5))


def header(descr="'<f8'", shape="(2,)"):
    return npy_header(f"{{'descr': {descr}, 'fortran_order': False, 'shape': {shape}}}")


class Types(VarianceTest):
    def test_every_integer_and_float_type_is_read_in_both_byte_orders(self):
        for code in "?bBhHiIqQefdg":
            values = (SMALL % 3 if code == "?" else SMALL if code.isupper() else SMALL - 50)
            values = values / 8 if code in "efdg" else values
            for order in "<>":
                array = values.astype(np.dtype(code).newbyteorder(order))
                with self.subTest(type=array.dtype.str):
                    self.assert_reads(npy(array), array)
                    self.assert_reads(array.tobytes(), array, "--dtype", array.dtype.str,
                                      "--dataset-size", 5)

    def test_every_half_float_has_its_value(self):
        halves = np.arange(1 << 16, dtype=np.uint16).view(np.float16)
        pairs = np.stack([halves, np.ones_like(halves)], axis=1)
        self.assertEqual(self.variance(npy(pairs)).stdout,
                         self.variance(npy(pairs.astype(np.float64))).stdout)

    def test_values_that_a_double_would_round_keep_their_variance(self):
        steps = SMALL.astype(object)
        tiny = np.finfo(np.longdouble).eps
        for array in ((2**64 - 1 - steps).astype(np.uint64), (steps - 2**63).astype(np.int64),
                      np.array([[-2**63, 2**63 - 1], [0, 2**53 + 1], [2**60 + 1, 2**60 + 1]]),
                      1 + SMALL.astype(np.longdouble) * tiny):
            self.assert_reads(npy(array), array)
            self.assert_reads(npy(array), array.T, "--by", "columns")

    def test_the_cut_takes_small_magnitudes_as_zero(self):
        for values in ([-7, -6, 6, 7, 9], [2**60, 2**60 + 1, 5]):
            kept = [value if abs(value) >= 7 else 0 for value in values]
            for content in (npy(values), npy(np.array(values, float)), " ".join(map(str, values))):
                self.assert_reads(content, [kept], "--cut", 7)


class Layouts(VarianceTest):
    def test_all_versions_and_gzip_are_read(self):
        for version in ((1, 0), (2, 0), (3, 0)):
            self.assert_reads(npy(SMALL, version), SMALL)
        self.assert_reads(gzip.compress(npy(SMALL)), SMALL)
        self.assert_reads(header('u"<i1"', "(1L, 2L)") + b"\1\4", [[1, 4]])

    def test_the_first_axis_counts_datasets_in_either_order(self):
        for shape in ((4, 6), (1, 5), (5, 1), (3, 4, 5), (2, 1, 3, 4, 2)):
            array = RANDOM.normal(size=shape)
            matrix = array.reshape(shape[0], -1)
            for stored in (array, np.asfortranarray(array)):
                with self.subTest(shape=shape, fortran=stored is not array):
                    self.assert_reads(npy(stored), matrix)
                    self.assert_reads(npy(stored), matrix.T, "--by", "columns")
                    self.assert_reads(npy(stored), array.reshape(-1, shape[-1]),
                                      "--dataset-size", shape[-1])

    def test_one_axis_or_none_is_one_dataset(self):
        self.assert_reads(npy([1, 2, 4]), [[1, 2, 4]])
        self.assert_reads(npy([1, 2, 4]), [[1, 2, 4]], "--by", "columns")
        self.assert_reads(npy(3.5), [[3.5]])
        self.assert_reads(b"\xff\xfe\x01\x00", [[0xFEFF, 1]], "--dtype", "uint16")

    def test_empty_datasets_give_nan_and_no_datasets_give_nothing(self):
        self.assert_reads(npy(np.zeros(0)), [[]])
        self.assert_reads(npy(np.zeros((2, 0))), [[], []])
        self.assert_reads(npy(np.zeros((0, 2))), [])
        self.assert_reads(npy(np.zeros((0, 2))), [[], []], "--by", "columns")

    def test_an_array_too_large_to_transpose_in_memory_spills_and_leaves_nothing(self):
        array = RANDOM.normal(size=(700, 1700))
        stored = npy(np.asfortranarray(array))
        spill = self.folder / "spill"
        environment = {**os.environ, "TMPDIR": str(spill)}
        self.assertIn("TMPDIR", self.variance(stored, env=environment, status=1).stderr)
        spill.mkdir()
        self.assertEqual(self.variance(stored, env=environment).stdout,
                         self.variance(npy(array)).stdout)
        self.assertEqual(os.listdir(spill), [])


class Faults(VarianceTest):
    def test_unsupported_arrays_are_refused_by_name(self):
        for name, dtype in (("complex", complex), ("object", object), ("string", "U3"),
                            ("structured", [("x", "f4")]), ("datetime", "M8[s]")):
            self.assert_refuses(npy(np.zeros(2, dtype)), name, "offset")
        archive = io.BytesIO()
        np.savez(archive, SMALL)
        self.assertIn(".npz", self.variance(archive.getvalue(), status=1).stderr)

    def test_truncation_is_named_with_its_offset_after_the_whole_datasets(self):
        whole = npy(SMALL)
        for size in (3, 7, 9, 60, 128, 131, 128 + 40, len(whole) - 1):
            done = self.assert_refuses(whole[:size], f"offset {size}", "truncated")
            rows = SMALL[:max(size - 128, 0) // 40]
            self.assert_variances(done.stdout, [exact_variance(row) for row in rows])
        self.assert_refuses(bytes(11), "offset 8", "truncated", flags=["--dtype", "float32"])
        self.assert_refuses(whole + whole, f"offset {len(whole)}", "more bytes")
        self.variance(gzip.compress(whole)[:-20], status=1)

    def test_a_damaged_or_newer_header_is_refused(self):
        self.assert_refuses(b"\x93NUMPY\x04\x00" + bytes(99), "version 4.0")
        for shape in ("(-1,)", "[2]", "(2", f"({2**64},)", f"({2**32}, {2**32})", "((((2,),),),)"):
            self.assert_refuses(header(shape=shape), "damaged", "offset")
        self.assert_refuses(npy(SMALL), "--dtype", flags=["--dtype", "float32"])

    def test_headers_past_a_limit_are_refused(self):
        self.assert_refuses(b"\x93NUMPY\x02\x00\xff\xff\xff\xff", "limit of 1048576")
        self.assert_variances(self.variance(header(shape=(1,) * 64) + bytes(8)).stdout, [0])
        self.assert_refuses(header(shape=(1,) * 65) + bytes(8), "limit of 64 axes")
        self.assert_refuses(header(shape=(10**15, 0)), "limit of 16777216")
        for flags in ([], ["--by", "columns"]):
            self.assert_refuses(header(shape=(10**8, 10**9)) + bytes(99), "truncated", flags=flags)

    def test_nan_and_infinity_spoil_their_own_dataset_alone(self):
        rows = [[1, 2], [0, math.nan], [math.inf, 1], [3, 5]]
        for content in (npy(rows), "1 2\n0 NaN\n+inf 1\n3 5\n"):
            self.assertEqual(self.variance(content, "--cut", 0.5).stdout, "0.25\nnan\nnan\n1\n")


if __name__ == "__main__":
    unittest.main()
