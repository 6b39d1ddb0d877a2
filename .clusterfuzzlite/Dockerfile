FROM gcr.io/oss-fuzz-base/base-builder:ubuntu-24-04
COPY . $SRC/kfcheck
WORKDIR $SRC/kfcheck
RUN scripts/install-packages.sh build fuzz
COPY .clusterfuzzlite/build.sh $SRC/
