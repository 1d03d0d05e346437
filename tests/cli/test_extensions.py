"""A file never gets plain text under the extension of another format."""

from harness import Case


class Extensions(Case):
    def test_other_formats_are_refused_before_the_work(self):
        for name in ("figure.eps", "figure.PNG", "table.xlsx", "profile.json.gz", "a.b/notes.docx"):
            with self.subTest(name):
                self.assertIn("does not write", self.stint("sweep", "-o", name, "touch ran", status=2).stderr)
                self.assertEqual(list(self.folder.iterdir()), [])

    def test_other_names_get_the_table(self):
        self.write("in.log", "step 1ms\n")
        (self.folder / "folder.pdf").mkdir()
        for name in ("a.txt", "a.log", "a", "a.out", "results.2", "a.", "a.pdfs", "folder.pdf/a"):
            with self.subTest(name):
                printed = self.stint("scan", "in.log", "-o", name).stdout
                self.assertEqual((self.folder / name).read_text(), printed)
