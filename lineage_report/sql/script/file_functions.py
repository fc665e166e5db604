"""Rewrites the functions with which StarRocks and Doris read files, such as `FILES("path" = "s3://b/x")`."""

from sqlglot.tokenizer_core import TokenType

from lineage_report.sql.script.scan import Tokens, bracketed, new_token, split, word_at

_FUNCTIONS = frozenset({"FILES", "S3", "HDFS", "LOCAL"})
_PATH_KEYS = frozenset({"path", "uri", "file_path"})


def with_plain_paths(tokens: Tokens) -> Tokens:
    """Returns a statement's tokens with `FILES("path" = "s3://b/x", …)` rewritten as `file('s3://b/x')`.

    S3, HDFS and LOCAL are rewritten in the same way. Options other than the path are dropped.
    """
    for at in reversed(range(len(tokens))):
        if word_at(tokens, at) in _FUNCTIONS and word_at(tokens, at - 1) in ("FROM", "JOIN"):
            options, end = bracketed(tokens, at + 1)
            paths = [
                option[2]
                for option in split(options)
                if len(option) == 3 and option[0].text.lower() in _PATH_KEYS
            ]
            if len(paths) == 1:
                call = [
                    new_token(TokenType.VAR, "file", tokens[at]),
                    tokens[at + 1],
                    paths[0],
                    tokens[end - 1],
                ]
                tokens = [*tokens[:at], *call, *tokens[end:]]
    return tokens
