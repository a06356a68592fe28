"""Topics that last: learnt once from a sample, kept in a file, and then used to label any document.

`sample` draws the documents, the usual methods cluster them, and `fitting` sums each cluster up in a few centres.
`matching` gives a document the topic of its nearest centre. `file` is the format, and `topic_set` the public class.
"""
