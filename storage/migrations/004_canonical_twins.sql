-- Format 4 finds at once whether any of a set of identical pages names a URL as canonical.
DROP INDEX documents_likeness;
CREATE INDEX documents_likeness ON documents (source_id, likeness, shown, canonical);
