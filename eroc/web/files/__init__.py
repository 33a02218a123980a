"""What the pages that take a file share: upload, questions, mapping, corrections and downloads."""
