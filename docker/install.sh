#!/bin/sh
# The image's build step, under the Dockerfile's variables: install.sh CHECKOUT PREFIX
set -eu
checkout=$1 prefix=$2
python=$prefix/venv/bin/python

export PYTHONDONTWRITEBYTECODE=1
python -m venv --without-pip "$prefix/venv"
pip --python "$python" install --no-cache-dir --no-compile "$checkout"
pip --python "$python" uninstall --yes hf-xet # only makes downloads faster
unset PYTHONDONTWRITEBYTECODE

cd "$prefix"/venv/lib/python*/site-packages
find . -type d -name tests -prune -exec rm -r {} +
find . -type f \( -name '*.pyx' -o -name '*.pxd' -o -name '*.[ach]' -o -name '*.cpp' \) -delete
rm -f onnxruntime/capi/libonnxruntime.so* # for C programs; the Python module has its own copy
# The numerical wheels' libraries were patched after linking, and may not load once stripped.
find . -type f -name '*.so' -not -path './numpy*' -not -path './sci*' -not -path './sklearn*' \
    -exec strip --strip-unneeded {} +

# This loads every module, so the build fails if anything needed was removed above.
"$python" "$checkout/docker/bake.py" "$prefix"

chmod -R a+rX "$prefix"
chown -R 10001:0 "$prefix/compiled"
chmod -R g+w "$prefix/compiled"
