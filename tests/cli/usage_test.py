"""A slip on the command line is named, and nothing else is blamed."""

import unittest

from harness import ProgramTest


class Usage(ProgramTest):
    def test_an_unknown_command_gets_the_list_of_commands(self):
        for words in (["varience", "x"], []):
            message = self.weir(*words, status=2).stderr
            self.assertIn("'varience'" if words else "name a command", message)
            self.assertRegex(message, "reproduce.*variance")

    def test_an_unknown_flag_is_blamed_and_not_the_words_after_it(self):
        for words in (["variance", "--dof", "1", "a.npy"], ["logwatch", "a.npy", "--dof=1"]):
            message = self.weir(*words, status=2).stderr
            self.assertIn("unknown flag '--dof'", message)
            self.assertIn(f"weir {words[0]} --help", message)
            self.assertNotIn("a.npy", message)

    def test_a_surplus_operand_is_named(self):
        self.assertIn("'b.npy'", self.weir("variance", "a.npy", "b.npy", status=2).stderr)


if __name__ == "__main__":
    unittest.main()
