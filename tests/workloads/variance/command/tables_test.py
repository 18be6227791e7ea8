"""Tables as people save them."""

import gzip
import os
import pty
import unittest

from variance_case import VarianceTest, exact_variance, npy

ROWS = [[1.5, 2, -3], [0, 1234.5, 7], [4, 0.25, 6]]
COLUMNS = list(zip(*ROWS))
CLEAN = "1.5,2,-3\n0,1234.5,7\n4,0.25,6\n"
LINES = CLEAN.splitlines()
TITLE = "line 1 was taken as titles"
LABELS = "column 1 was taken as labels"


def labelled(*labels):
    return "".join(f"{label},{line}\n" for label, line in zip(labels, LINES))


class SameAsClean(VarianceTest):
    def check(self, *cases):
        for content, *notes in cases:
            with self.subTest(content=content):
                self.assert_reads(content, ROWS, notes=notes)
                self.assert_reads(content, COLUMNS, "--by", "columns", notes=notes)

    def test_any_separator_line_end_and_encoding_needs_no_note(self):
        separators = (",", ", ", ";", "\t", "|", " ", " \t ")
        self.check(*([CLEAN.replace(",", separator)] for separator in separators),
                   [CLEAN.replace("\n", "\r\n")], [CLEAN.replace("\n", "\r")], [CLEAN.rstrip()],
                   [CLEAN + "\x1a"], [CLEAN.replace("\n", ",\n")],
                   [CLEAN.replace("\n", "\n\n \n")],
                   ["".join(f",{line}\n" for line in LINES)], [gzip.compress(CLEAN.encode())],
                   *([CLEAN.encode(name)] for name in ("utf-8-sig", "utf-16")))

    def test_numbers_may_be_spelled_in_any_common_way(self):
        self.check(['"1.5","+2","\u22123"\n-0,"1,234.5",7.\n4e0,.25,0.6D+01\n'],
                   ["1,5;2;-3\n0;1.234,5;7\n4;0,25;6\n"], ["1,5 2 -3\n0 1234,5 7\n4 0,25 6\n"],
                   ["1,5\t2\t-3\n0\t1\u00a0234,5\t7\n4\t0,25\t6\n"],
                   ['"1,5",2,-3\n0,"1234,5",7\n4,"0,25",6\n'])

    def test_titles_and_comments_are_skipped_with_a_note(self):
        self.check(["a,b,c\n" + CLEAN, TITLE], ["sep=,\n" + CLEAN, TITLE],
                   ["Report for 2020,,\n,,\na,b,c\nm,s,-\n" + CLEAN, "lines 1 to 4 were taken"],
                   ["Rate,100\na,b,c\n" + CLEAN, "lines 1 to 2 were taken"],
                   ["Run 5 results\n" + CLEAN.replace(",", " "), TITLE],
                   ['"10","20","30"\n' + CLEAN, TITLE],
                   ["# 1,2,3\n" + CLEAN.replace("7", "7 # 8,9"), "comments skipped: 2"])

    def test_labels_are_skipped_with_a_note(self):
        self.check([labelled("a", '"b,\n""c"""', "Run #3"), LABELS],
                   ["name,a,b,c\n" + labelled("x", "y", 7), TITLE, LABELS],
                   [CLEAN.replace("\n", ",kind\n"), "column 4 was taken as labels"],
                   ["place,2019,2020,2021\n" + labelled(*"xyz"), TITLE, LABELS],
                   [labelled(*"xyz") + "Total,5.5,1236.75,10\n", LABELS, "summary rows skipped"])

    def test_the_index_of_pandas_and_r_is_no_data(self):
        self.check([",a,b,c\n" + labelled(7, 3, 9), TITLE, LABELS],
                   [",0,1,2\n" + labelled(0, 1, 2), TITLE, LABELS],
                   ["Unnamed: 0,a,b,c\n" + labelled(0, 1, 2), TITLE, LABELS],
                   [",Unnamed: 0,a,b,c\n" + labelled("0,7", "1,3", "2,9"), TITLE, "columns 1, 2"],
                   ["Unnamed: 0.1,Unnamed: 0,a,b,c\n" + labelled("0,7", "1,3", "2,9"), TITLE,
                    "columns 1, 2"],
                   ["a,b,c,Unnamed: 0\n" + CLEAN.replace("\n", ",5\n"), TITLE, "column 4 was"],
                   ['"","a","b","c"\n' + labelled('"1"', '"2"', '"3"'), TITLE, LABELS],
                   [('"a","b","c"\n' + labelled('"5"', '"2"', '"9"')).replace(",", " "), TITLE,
                    LABELS],
                   ["a,b,c\n" + labelled(1, 2, 3), TITLE, LABELS],
                   ["a,b,c\n" + labelled(*"xyz"), TITLE, LABELS])


class Separators(VarianceTest):
    def test_numbers_and_separators_inside_text_do_not_choose_the_separator(self):
        places = ("Dock 4 East Quay", "Dock 11 West Quay", "Pier 3 North Bank")
        for separator in ",;\t|":
            for title in ("", "Cargo in 2024\nBerths 3 to 11\n"):
                rows = [("ship", "berth", "tons"), ("Ida", places[0], "40"), ("Oz", places[1], ""),
                        ("Una", places[2], "75"), ("Eve", places[0], "12")]
                with self.subTest(separator=separator, title=title):
                    text = title + "".join(separator.join(row) + "\n" for row in rows)
                    self.assert_reads(text, [[40, 75, 12]], notes=["titles", "1, 2", "no values",
                                                                   "missing"])
        for table in ('age,Probe 7 depth,mass\n"Calf, 1 day old",2.5,30\n"Cow, 9 or so",4,41\n',
                      "tags,depth,mass\nred;1;new,2.5,30\nblue;2;old,4,41\n",
                      'id depth mass\n"a,1,2" 2.5 30\n"b,3,4" 4 41\n',
                      "at,depth,mass (g),by\nMay 9:30,2.5,30,Crew 1\nMay 9:45,4,41,Crew 2\n",
                      "Depths, masses\na;2,5;30\nb;4;41\n"):
            with self.subTest(table=table):
                self.assert_reads(table, [[2.5, 4], [30, 41]], "--by", "columns",
                                  notes=[TITLE, "as labels"])

    def test_equal_cell_counts_do_not_outvote_a_ragged_table_of_numbers(self):
        for table in ("Run 1 a,1,2,4\nRun 2 b,6,9\n", "a;1;2;4,0\nb;6;9,0\n",
                      "a 1 2,0 4\nb 6,0 9\n"):
            self.assert_reads(table, [[1, 2, 4], [6, 9]], notes=[LABELS])

    def test_a_title_does_not_choose_the_separator(self):
        for table in ("Table 1: yield\n3 Mar 2024\t2\t7\n20 Mar 2024\t6\t1\n",
                      "Exported 2024-03-01 12:30\n4 High Road, 2, 7\n9 Mill Lane, 6, 1\n",
                      "Results of run 5\nReport for 2024\nx;2;7\ny;6;1\n"):
            with self.subTest(table=table):
                self.assert_reads(table, [[2, 7], [6, 1]], notes=["as titles", LABELS])
        self.assert_reads("Q1 2024\n89\n-7\n", [[89, -7]], notes=[TITLE])

    def test_a_footer_does_not_choose_the_separator(self):
        self.assert_refuses("boat mass\nIda 1,25\nOz 20,5\nUna 1,9\nPage 1 of 2\n", "line 5")

    def test_a_label_may_hold_another_separator_or_a_quote(self):
        for table in ("a 1\t2\nc|4|d 3 5 9\n", "a 1 2\nred;1;new 3 5 9\n",
                      'the "big" one\t1\t2\nBob "B" Ray\t3\t5\t9\n',
                      'disk5" 1,0 2,0\n3"pipe 3,0 5,0 9,0\n', "Run 5, 1, 2\nRun 19, 3, 5, 9\n"):
            with self.subTest(table=table):
                self.assert_reads(table, [[1, 2], [3, 5, 9]], notes=[LABELS])
        self.assert_reads('"New York" 1,234.5\n"Oslo" 2,000.5\n', [[1234.5, 2000.5]],
                          notes=[LABELS])

    def test_empty_cells_between_tabs_keep_their_columns(self):
        self.assert_reads("Plot 12\t20\t3\nRun 19\t\nRun 7\t\t5\nRun 39\t37\t-12\n",
                          [[20, 37], [3, 5, -12]], "--by", "columns",
                          notes=[LABELS, "missing", "no values"])
        self.assert_reads("1,5\t\n2,25\t\n", [[1.5, 2.25]])

    def test_a_header_settles_which_of_two_separators_it_is(self):
        self.assert_reads("run,mass\nRun 1,25\nRun 2,5\n", [[25, 5]], notes=[TITLE, LABELS])


class NamesAndColumns(VarianceTest):
    def output(self, content, *flags):
        return self.variance(content, *flags).stdout.splitlines()

    def test_a_result_follows_its_name_as_plain_text_or_else_its_number(self):
        table = 'Haul\nboat,cod,"sea\tbass"\nname,kg,kg\nIda,1,3\n,1,3\n"O\x1bz",7,12\nTotal,9,18\n'
        for flags in ([], ["--processes", 2], ["--mode", "credit"], ["--engine", "paper"]):
            self.assertEqual(self.output(table, "--names", *flags),
                             ["Ida\t1", "2\t1", "O\\x1bz\t6.25"])
            self.assertEqual(self.output(table, "--names", "--by", "columns", *flags),
                             ["cod\t8", "sea\\x09bass\t18"])
        for content, lines in (("a b\nx 1 2\ny 3 6\n", ["a\t1", "b\t4"]),
                               ("x,1,2\ny,3,6\n", ["2\t1", "3\t4"]),
                               ("Weighed today\nmass\n1\n3\n", ["mass\t1"]),
                               (npy([[1, 2], [3, 6]]), ["1\t1", "2\t4"])):
            self.assertEqual(self.output(content, "--names", "--by", "columns"), lines)

    def test_no_name_is_a_formula_to_a_spreadsheet(self):
        formulas = ["=1+1", "+A1", "-A1", "@SUM(A1)", '"=1+1"']
        ordinary = ["a=b", "x-1", "'t Zandt", "Gr\u00f6\u00dfe"]
        cells = ['" ' + name.replace('"', '""') + '"' for name in formulas + ordinary]
        expected = [f"'{name}\t1" for name in formulas] + [f"{name}\t1" for name in ordinary]
        rows = "".join(f"{cell},1,3\n" for cell in cells)
        for flags in ([], ["--mode", "credit"]):
            self.assertEqual(self.output(rows, "--names", *flags), expected)
        columns = "\n".join(map(",".join, (cells, "1" * len(cells), "3" * len(cells))))
        self.assertEqual(self.output(columns, "--names", "--by", "columns"), expected)

    def test_a_nul_in_a_name_moves_no_other_name(self):
        self.assertEqual(self.output("a\0b,c\n1,2\n3,6\n", "--names", "--by", "columns"),
                         ["a b\t1", "c\t4"])

    def test_names_keep_step_with_many_rows(self):
        table = "".join(f"r{row},0,{row % 9 * 2}\n" for row in range(20_000))
        expected = [f"r{row}\t{(row % 9) ** 2}" for row in range(20_000)]
        for flags in (["--width", 3], ["--mode", "tagging"]):
            self.assertEqual(self.output(table, "--names", *flags), expected)

    def test_names_are_never_made_up_for_a_node_in_another_process(self):
        done = self.variance("a,1,2\n", "--names", "--mode", "credit", "--processes", 4, status=1)
        self.assertEqual(done.stdout, "")
        self.assertIn("--mode auto", done.stderr)

    def test_only_the_chosen_columns_are_read(self):
        table = "boat,cod,note,3,eel\nIda,1,7,3,4\nOz,5,?,9,\n"
        flags = ("--names", "--header", 1, "--columns")
        self.assertEqual(self.output(table, *flags, "3,cod", "--by", "columns"),
                         ["cod\t4", "3\t9"])
        self.assertEqual(self.output(table, *flags, "2,4"), ["Ida\t1", "Oz\t4"])
        self.assertEqual(self.output(table, *flags, "cod"), ["cod\t4"])
        self.assertEqual(self.output("1,3,9\n" * 600 + "1,5,9,9,9\n", "--columns", "1,2")[-2:],
                         ["1", "4"])
        for wrong in ("hake", "0", "6"):
            self.assert_refuses(table, f"'{wrong}'", "boat, cod", flags=[*flags, wrong])
        self.assert_refuses(npy([[1, 2]]), "--columns is for tables", flags=["--columns", 1])

    def test_a_terminal_is_told_how_the_table_was_read(self):
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        self.variance("n;a;b\nx;1,5;2\ny;3;4\n", "--by", "columns", "--header", 1, "--labels", 1,
                      stderr=terminal)
        os.set_blocking(screen, False)
        self.assertEqual(os.read(screen, 999).decode().splitlines(),
                         ["weir: input: read from line 2 with ';' between cells and decimal "
                          "commas; numbers in 2 of 3 columns; a result for each column"])


class Shapes(VarianceTest):
    def test_rows_may_differ_in_length(self):
        self.assert_reads("1,2,4\n5\n6,9\n", [[1, 2, 4], [5], [6, 9]])
        self.assert_reads("1,2,4\n5\n6,9\n", [[1, 5, 6], [2, 9], [4]], "--by", "columns",
                          notes=["left out of their datasets: 3, the first on line 2"])

    def test_a_lone_column_is_one_dataset_unless_rows_are_asked_for(self):
        self.assert_reads("1\n2\n\n4.5\n", [[1, 2, 4.5]])
        self.assert_reads("1\n2\n4.5\n", [[1, 2, 4.5]], "--by", "columns")
        self.assert_reads("a,1\nb,2\n", [[1, 2]], notes=[LABELS])
        self.assert_reads("1\n2\n", [[1], [2]], "--by", "rows")

    def test_missing_cells_are_left_out_and_counted(self):
        self.assert_reads("1,,4,NA\n#N/A,2,5,\nnull,n/a\n", [[1, 4], [2, 5], []],
                          notes=["left out of their datasets: 6, the first on line 1"])
        self.assert_reads("a,b,c\n1,,\n3,,\n", [[1, 3], [], []], "--by", "columns",
                          notes=[TITLE, "left out of their datasets: 4"])

    def test_a_row_of_empty_cells_is_skipped_with_its_line(self):
        for table, line in (("x,y\n4,6\n,\n1,8\n", 3), ("x,y\n,\n4,6\n1,8\n", 2),
                            ('x\ty\n4\t6\n1\t8\n""\t\n', 4)):
            self.assert_reads(table, [[4, 6], [1, 8]],
                              notes=[TITLE, f"empty cells skipped: 1, the first on line {line}"])

    def test_dataset_size_cuts_the_values_anew(self):
        self.assert_reads("1 2 4\n8\n16 32 64\n", [[1, 2], [4, 8], [16, 32], [64]],
                          "--dataset-size", 2, notes=["only 1 of the 2 values"])
        self.assert_reads("1\n2\n4\n8\n", [[1, 4], [2, 8]], "--dataset-size", 2, "--by", "columns")

    def test_integers_beyond_a_double_keep_their_variance(self):
        rows = [[2**63 + 1, 2**63 + 2, 2**63 + 4], [2**63 + 9, 2**63 + 9, 2**64 - 1],
                [2**63 + 3, -2**53 - 1, 0]]
        text = "".join(" ".join(map(str, row)) + "\n" for row in rows)
        self.assert_reads(text, rows)
        self.assert_reads(text, list(zip(*rows)), "--by", "columns")


class Faults(VarianceTest):
    def test_a_table_has_one_decimal_mark(self):
        self.assert_refuses("1.5;2\n2,5;3\n", "line 2, column 1", "decimal point")

    def test_brackets_turn_no_number_into_a_label(self):
        for table in ("[1, 2, 3]\n[4, 5, 9]\n", "[[1 2 3]\n [4 5 9]]\n", "(1.5,2,3)\n(4,5,9)\n",
                      "[[ 1.  2.  3.]\n [ 4.  5. 19.]]\n", "[1, 2]\n[4, 5]\n", "[1]\n[2]\n"):
            self.assertEqual(self.assert_refuses(table).stdout, "")
        self.assert_refuses("a b c\n{1 2 3}\n{4 5 9}\n", "line 2", "brackets")
        for table in ("[1,] 1 2\n[2,] 4 9\n", '"(0, 5]",1,2\n"(5, 9]",4,9\n'):
            self.assert_reads(table, [[1, 2], [4, 9]], notes=["labels"])

    def test_a_header_that_skips_everything_is_blamed(self):
        for lines in (3, 50):
            self.assert_refuses(CLEAN, f"--header {lines} skips", flags=["--header", lines])

    def test_a_title_with_more_numbers_than_words_needs_its_flag(self):
        self.assert_refuses("x,2,3\n" + CLEAN, "line 1", "--header 1")
        self.assert_reads("x,2,3\n" + CLEAN, ROWS, "--header", 1)

    def test_a_word_among_the_numbers_is_named_after_the_results_before_it(self):
        for word in ("oops", "#DIV/0!", "1.2.3", "0x10", "1e", "+-1", "12abc", "1 2"):
            with self.subTest(word=word):
                done = self.assert_refuses(f"{CLEAN}\n{word},1,2\n", "line 5, column 1", word)
                self.assert_variances(done.stdout, [exact_variance(row) for row in ROWS])
        self.assert_refuses("1,2,x\n", "line 1, column 3")
        self.assert_refuses("1\nx\n2\n", "line 2, column 1")
        self.assert_refuses("1,2,3\na,b,c\n4,5,6\n", "line 2, column 1")
        self.assert_refuses(CLEAN * 400 + "1,\x1b[2J\n", "line 1201, column 2", "\\x1b[2J")

    def test_a_file_without_numbers_is_an_error(self):
        for content in ("", "\n,,\n", "# only\n", "a,b\n"):
            self.assert_refuses(content, "no numbers")

    def test_an_open_quote_swallows_no_row(self):
        self.assert_refuses('a,1,2\n"b,3,4\nc,5,6\n', "line 2", "quote")
        self.assert_refuses('a,1,2\n"b,3,4\n"c",5,6\n', "line 2", "quote")

    def test_rows_that_break_the_layout_of_the_head_are_refused(self):
        self.assert_refuses("1\n" * 600 + "1\t2\n", "line 601")
        self.assert_refuses("1 \n" * 600 + "1 2\n", "line 601")
        self.assert_refuses(CLEAN * 200 + "1,2,3,4\n", "line 601, column 4",
                            flags=["--by", "columns"])

    def test_other_formats_are_refused_by_name(self):
        self.assertIn("zip", self.variance(b"PK\x03\x04" + bytes(40), status=1).stderr)
        self.assert_refuses(CLEAN.encode("utf-16-be"), "byte-order mark")
        self.assert_refuses("%%MatrixMarket matrix array real general\n2 1\n4\n5\n", "MatrixMarket")
        self.assert_refuses(bytes(range(256)), "--dtype")

    def test_input_past_a_limit_is_refused(self):
        self.assert_refuses("1,2\n" + "7" * 70_000, "line 2", "limit of 65536")
        self.assert_refuses('1,2\n"' + "7\n" * 70_000, "line 2", "limit of 65536")
        self.assert_refuses("title\n" * 600 + CLEAN, "limit of 500 lines", "--header")
        self.assert_reads("title\n" * 600 + CLEAN, ROWS, "--header", 600)
        self.assert_refuses("1 " * (2**20 + 1), "limit of 1048576", flags=["--by", "columns"])
        self.assert_refuses("1 " * 2**18 + "\n1" * 99, "uneven", flags=["--by", "columns"])


if __name__ == "__main__":
    unittest.main()
