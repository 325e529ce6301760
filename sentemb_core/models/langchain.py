"""The calls that LangChain expects of its embeddings."""


class LangChainEmbeddings:
    """The part of `Method` that LangChain uses."""
