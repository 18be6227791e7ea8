"""Tables that can be read in two ways, and the flags that say what a table holds."""

import re
import unittest

from variance_case import VarianceTest, npy

COLUMNS = ("--by", "columns")
TWO_MONTHS = "month,rain,sun\nJan,2,1\nFeb,4,8\n"


class TwoReadings(VarianceTest):
    def check(self, content, readings, *flags):
        """Nothing is printed, and the message offers just these flags, which give these values."""
        with self.subTest(content=content[:200]):
            done = self.assert_refuses(content, flags=flags)
            self.assertEqual(done.stdout, "")
            self.assertCountEqual(re.findall(r"\(give (--.*?)\)", done.stderr), readings)
            for flag, datasets in readings.items():
                if datasets is not None:
                    self.assert_reads(content, datasets, *flags, *flag.split(), notes=None)

    def test_a_comma_may_split_a_line_or_be_part_of_its_number(self):
        for title in ("", "Snow\n", "Snow, in cm\n"):
            self.check(title + "1,5\n2,25\n", {"--decimal comma": [[1.5, 2.25]],
                                               "--separator comma": [[1, 5], [2, 25]]})
            self.check(title + "1,200.5\n31,400.25\n",
                       {"--separator none": [[1200.5, 31400.25]],
                        "--separator comma": [[1, 200.5], [31, 400.25]]})
        self.check("1,5\n7\n", {"--decimal comma": [[1.5, 7]], "--separator comma": [[1, 5], [7]]})
        self.check("1,200,300\n45,600,700\n", {"--separator none": [[1200300, 45600700]],
                                               "--separator comma": None})
        self.check("name,sum\nx,1,200.5\ny,7\n", {"--separator comma": None})

    def test_a_space_may_split_a_line_or_mark_thousands(self):
        self.check("1 200\n22 500\n", {"--separator none": [[1200, 22500]],
                                       "--separator space": [[1, 200], [22, 500]]})

    def test_a_mark_may_be_decimal_or_group_thousands(self):
        self.check("5;5\n1,234;2,500\n", {"--decimal point": [[5, 5], [1234, 2500]],
                                          "--decimal comma": [[5, 5], [1.234, 2.5]]})
        self.check("7;1.234\n", {"--decimal point": [[7, 1.234]], "--decimal comma": [[7, 1234]]})

    def test_two_separators_may_fit(self):
        for title in ("", "Mass, by run\n"):
            self.check(title + "Run 1,25\nRun 2,5\n", {"--separator comma": [[25, 5]],
                                                       "--separator space": [[1.25, 2.5]]})
        self.check("c|4|d 1 2\nc|7|d 3 5\n", {"--separator space": [[1, 2], [3, 5]],
                                              "--separator pipe": [[4, 7]]})

    def test_a_first_row_of_numbers_may_be_a_header(self):
        for first, rows in (("10,20,40", [[0.5, 1.5, 2.5], [3.5, 4, 5.5]]),
                            ("1,1,2", [[0.5, 1.5, 2.5], [3.5, 4, 5.5]]),
                            ("0,1,2", [[7, 3, 9], [4, 4, 1]]),
                            ("1990,2000,2020", [[7, 3, 9], [4, 4, 1]]),
                            ("400,450,700", [[7, 3, 9], [4, 4, 1]])):
            body = "".join(",".join(map(str, row)) + "\n" for row in rows)
            header = list(map(int, first.split(",")))
            self.check(f"{first}\n{body}", {"--header 1": rows, "--header 0": [header, *rows]})
        for title in ("Snow, 31", "Snow,2024", "sample,31"):
            self.check(f"{title}\nJan,3\nFeb,8\n", {"--header 1": [[3, 8]], "--header 0": None})
        self.check("0\n17\n4\n", {"--header 1": [[17, 4]], "--header 0": [[0, 17, 4]]})
        self.check("Rate,100\nGain,2\na,1,2,4\n", {"--header 2": [[1, 2, 4]], "--header 0": None})
        self.check("Rio de Janeiro 5\nOslo 7\nRome 9\n", {"--header 1": [[7, 9]]})

    def test_a_column_of_numbers_may_name_the_rows(self):
        for name in ("id", "user_id", "BoatID", "Year", "No."):
            self.check(f"{name},a,b\n70,1,2\n31,3,9\n", {"--labels 1": [[1, 2], [3, 9]],
                                                         "--labels none": [[70, 1, 2], [31, 3, 9]]})
        self.check("boat,a,id\nx,1,70\ny,3,31\n", {"--labels 1,3": [[1, 3]],
                                                   "--labels 1": [[1, 3], [70, 31]]}, *COLUMNS)
        for table in ("# id,a,b\n70,1,2\n31,3,9\n", "id,a,b\n70.0,1,2\n31.0,3,9\n"):
            self.check(table, {"--labels 1": [[1, 2], [3, 9]], "--labels none": None})
        self.check("20240105,7,2\n20240212,1,2\n20240303,3,2\n",
                   {"--labels 1": [[7, 2], [1, 2], [3, 2]], "--labels none": None})
        self.check("Time (s),a\n0.5,7\n0.75,1\n", {"--labels 1": [[7, 1]], "--labels none": None})
        self.check("lap,a\n1,7\n2,1\n3,3\n", {"--labels 1": [[7, 1, 3]], "--labels none": None})
        self.check("a,b\n7,1,2\n3,5,9\n", {"--labels 1": [[1, 2], [5, 9]], "--labels none": None})

    def test_a_column_may_sum_up_each_row(self):
        table = "a,b,Total\n1,2,3\n5,9,14\n"
        self.check(table, {"--labels 3": [[1, 2], [5, 9]], "--labels none": None})
        self.assert_reads(table, [[1, 5], [2, 9], [3, 14]], *COLUMNS, notes=None)

    def test_amounts_do_not_pass_for_labels(self):
        for amount in ("$1.50", "12%", "3 \u20ac", "3.5kg", "<0.1"):
            self.check(f"a,b,c\n1,{amount},2\n4,{amount},9\n", {"--labels 2": [[1, 2], [4, 9]]})

    def test_a_damaged_first_value_does_not_pass_for_a_title(self):
        for cell in ("<0.1", "about 7.5", "#REF!", "\uff17"):
            self.assert_refuses(f"a\n{cell}\n3\n4\n", "line 2", "not a number")

    def test_the_last_rows_may_be_summaries(self):
        for rows in ("Sum,6,9\nMean,3,4.5\n", "Max,4,8\n", "Yhteens\u00e4,6,9\n", ",3,4.5\n",
                     "Mean(mm),3,5\n", "Max,4,8\nMin,2,1\n",
                     "Total,50,1\n", "Total,6,9\nAverage:,3,4.5\n\nSource: a gauge\n"):
            self.check(TWO_MONTHS + rows, {f"--footer {rows.count(chr(10))}": [[2, 4], [1, 8]],
                                           "--summaries keep": None}, *COLUMNS)
        self.check(TWO_MONTHS + "Mean,3,5\n", {"--footer 1": [[2, 1], [4, 8]],
                                               "--summaries keep": [[2, 1], [4, 8], [3, 5]]})

    def test_a_summary_needs_no_label_in_front(self):
        for table in ("a,b\n1,2\n5,4\n9,3\n15,9\n", "1,2,x\n5,4,y\n9,3,z\n5,3,Mean\n"):
            self.check(table, {"--footer 1": [[1, 2], [5, 4], [9, 3]], "--summaries keep": None})

    def test_no_other_flag_lets_a_summary_in(self):
        self.check(TWO_MONTHS + "Total,6,9\n", {"--footer 1": None, "--summaries keep": None},
                   "--labels", 1)
        self.check(TWO_MONTHS + "Mean,3,5\n\nEnd\n",
                   {"--footer 3": None, "--summaries keep": None}, "--footer", 1)
        self.check("year,a\n2001,2\n2002,4\nMean,3\n",
                   {"--footer 1": [[2, 4]], "--summaries keep": [[2, 4, 3]]}, "--columns", "a")

    def test_a_row_among_the_others_may_be_a_summary(self):
        self.check(TWO_MONTHS + "Q1 total,6,9\nApr,5,5\n",
                   {"--summaries skip": [[2, 4, 5], [1, 8, 5]],
                    "--summaries keep": [[2, 4, 6, 5], [1, 8, 9, 5]]}, *COLUMNS)

    def test_a_summary_far_below_the_head_has_no_result(self):
        rows = "a,1,3\n" * 2000
        self.check(rows + "Mean,1,3\n", {"--footer 1": [[1], [3]], "--summaries keep": None},
                   *COLUMNS)
        self.assertEqual(self.assert_refuses(rows + "Mean,1,9\n").stdout, "1\n" * 2000)
        self.assert_reads(rows + "Total,2000,6000\n", [[1], [3]], *COLUMNS, notes=None)

    def test_the_last_lines_may_be_text(self):
        for text in ("Source: a gauge\n", "Printed, 2024\n"):
            self.check(TWO_MONTHS + text, {"--footer 1": [[2, 1], [4, 8]], "--footer 0": None})

    def test_a_label_may_look_like_a_comment(self):
        for label in ("#3", "% change"):
            self.assert_refuses(f"{TWO_MONTHS}{label},5,6\n", "line 4", "comment", "in quotes")
        self.assert_refuses("1;2\n#WERT!;4\n", "line 2, column 1", "--missing")

    def test_spaces_do_not_show_which_cell_is_absent(self):
        self.check("a b c\n1 2 3\n4   6\n", {"--separator space": [[1, 4], [2, 6], [3]]}, *COLUMNS)


class OneReading(VarianceTest):
    def test_a_table_with_one_sensible_reading_needs_no_flag(self):
        for content, datasets in (
                ("x,y\n1,5\n2,25\n", [[1, 5], [2, 25]]), ("1,5\n", [[1, 5]]),
                ("x, y\n1, 5\n2, 25\n", [[1, 5], [2, 25]]), ("3,10\n4,7\n", [[3, 10], [4, 7]]),
                ("1,5\n2,05\n", [[1.5, 2.05]]), ("1 000\n2 500\n", [[1000, 2500]]),
                ("100,200,300\n400,500,900\n", [[100, 200, 300], [400, 500, 900]]),
                ("7\t1.234\n", [[7, 1.234]]), ("7,1.234\n", [[7, 1.234]]),
                ("0.5;1.234\n", [[0.5, 1.234]]), ("0\n1\n2\n", [[0, 1, 2]]),
                ("0,1,2\n3,4,5\n6,7,8\n", [[0, 1, 2], [3, 4, 5], [6, 7, 8]]),
                ("0,0\n0.5,1.5\n", [[0, 0], [0.5, 1.5]]), ("x\n0\n7.5\n", [[0, 7.5]]),
                ("a,b\n1,2\n0.5,1.5\n", [[1, 2], [0.5, 1.5]]), ("id\n4\n9\n", [[4, 9]]),
                ("name,age\nMax,3\nEve,8\n", [[3, 8]]),
                ("a,b,c\nx,,\ny,1,3\nz,,\n", [[], [1, 3], []])):
            with self.subTest(content=content):
                self.assert_reads(content, datasets, notes=None)


class Missing(VarianceTest):
    def test_a_mark_is_left_out_wherever_it_stands(self):
        table = "a,b,c\n***,1,-999\n***,-999.0,2\n5,3,***\n9,-999,8\n"
        flags = ("--missing", "***,-999")
        notes = ["titles", "left out of their datasets: 6"]
        self.assert_reads(table, [[5, 9], [1, 3], [2, 8]], *flags, *COLUMNS, notes=notes)
        self.assert_reads(table, [[1], [2], [5, 3], [9, 8]], *flags, notes=notes)
        self.assert_refuses(table, "'***' is not a number", "--missing")

    def test_a_number_is_a_mark_however_it_is_spelled(self):
        self.assert_reads("1,5;-999,0;2\n", [[1.5, 2]], "--missing", -999, notes=None)
        self.assert_reads("1 nan 4 NaN\n", [[1, 4]], "--missing", "nan", notes=None)


class Footer(VarianceTest):
    def test_the_last_lines_are_skipped_whatever_they_hold_and_however_they_end(self):
        for rows in (2, 40_000):
            for end, after in (("\n", "\n"), ("\r\n", ""), ("\r", "\r \r")):
                text = end.join(["1 3"] * rows + ['Gauge "7', "", "1;2;3"]) + after
                self.assertEqual(self.variance(text.encode(), "--footer", 3).stdout, "1\n" * rows)

    def test_a_footer_has_a_limit_and_a_row_above_it_has_none(self):
        row = "1 3 " * 2**19
        self.assert_reads(row + "\nEnd\n", [[1, 3]], "--footer", 1)
        self.assert_refuses("1 3\n" + row, "limit of 1 MiB", flags=["--footer", 1])

    def test_a_footer_that_skips_everything_is_blamed(self):
        self.assert_refuses("1 3\n", "--footer 5 skips", flags=["--footer", 5])

    def test_an_array_of_any_size_refuses_the_flags_that_it_cannot_obey(self):
        for array in (npy([1, 2]), npy([[0.0] * 1024] * 256)):
            for flag in ("--footer", "--missing", "--header", "--labels", "--columns"):
                self.assert_refuses(array, f"{flag} is for tables", flags=[flag, 1])


if __name__ == "__main__":
    unittest.main()
