#!/usr/bin/env bash
# Builds four of Debian's libraries again from Debian's source, without the large dependencies that fovea never calls,
# into build/wheel-libraries. They keep their interfaces, so the programs are compiled as usual.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/../scripts/common.sh"

prefix=$root/build/wheel-libraries
work=$root/build/wheel-sources
export PKG_CONFIG_PATH=$prefix/lib/pkgconfig CCACHE_BASEDIR=$root CCACHE_NOHASHDIR=1
export CFLAGS="-fstack-protector-strong -D_FORTIFY_SOURCE=2" LDFLAGS="-Wl,-z,relro,-z,now,--as-needed"
export CXXFLAGS=$CFLAGS

# With lists of its own, since few machines have those of the source packages.
apt_sources() {
  apt-get -qq -o Dir::Etc::SourceList="$work/sources.list" -o Dir::Etc::SourceParts=/dev/null \
    -o Dir::State::Lists="$work/lists" -o Dir::Cache="$work" -o APT::Sandbox::User="$(id -un)" "$@"
}

with_cmake() {
  cmake -B objects -G Ninja --log-level=WARNING -Wno-dev -DCMAKE_BUILD_TYPE=Release -DCMAKE_INSTALL_PREFIX="$prefix" \
    -DCMAKE_INSTALL_LIBDIR=lib -DCMAKE_{C,CXX}_COMPILER_LAUNCHER=ccache \
    -DCMAKE_{C,CXX}_FLAGS_RELEASE="-O2 -DNDEBUG" "$@"
  cmake --build objects --parallel "$(nproc)" --target install/strip
}

# For DASH. Debian's needs ICU, which is 32 MB.
build_libxml2() {
  with_cmake -DLIBXML2_WITH_{C14N,CATALOG,DEBUG,DOCB,FTP,HTML,HTTP,ICU,LEGACY,LZMA,MODULES,PROGRAMS,PYTHON}=OFF \
    -DLIBXML2_WITH_{READER,SCHEMAS,SCHEMATRON,TESTS,WRITER,XINCLUDE,XPATH,XPTR,ZLIB}=OFF
}

# Debian's has three encoders, and two more decoders than the one that it picks.
build_libavif() {
  with_cmake -DAVIF_CODEC_DAV1D=ON -DAVIF_ENABLE_WERROR=OFF
}

# Debian's also has encoders, and would load the plug-ins of another version from the user's system.
build_libheif() {
  with_cmake -DWITH_{AOM_DECODER,AOM_ENCODER,EXAMPLES,GDK_PIXBUF,RAV1E,SvtEnc,X265}=OFF -DENABLE_PLUGIN_LOADING=OFF \
    -DWITH_{DAV1D,DEFLATE_HEADER_COMPRESSION,LIBDE265}=ON
}

# All of FFmpeg's own demuxers, codecs and protocols, but only the muxers and filters that src/media and its tests name.
# Any encoder may be needed: after reconnecting, a recording converts each track to its earlier format.
build_ffmpeg() {
  ./configure --prefix="$prefix" --cc="ccache gcc" --enable-{gpl,shared} \
    --disable-{autodetect,debug,doc,postproc,programs,static} --disable-{devices,filters,muxers} \
    --enable-{bzlib,gnutls,iconv,lzma,zlib} --enable-lib{dav1d,jxl,mp3lame,opus,rist,srt,vpx,x264,x265,xml2,zimg,zvbi} \
    --enable-filter={aformat,aresample,asetnsamples,pan} \
    --enable-filter={format,hflip,pad,scale,tonemap,transpose,vflip,yadif,zscale} \
    --enable-muxer={matroska,mp4,mpegts} --enable-indev=v4l2
  make -j "$(nproc)" install-libs
}

mkdir -p "$work/lists/partial"
# shellcheck disable=SC2016  # apt fills these in.
apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) main' 'Origin: Debian' 'Identifier: Packages' |
  sort -u >"$work/sources.list"
[[ -s $work/sources.list ]] || { echo "apt knows no mirror of Debian yet; run: apt-get update" >&2 && exit 1; }
apt_sources update

# A library is built again when Debian has a new version of it, or when its recipe changes.
for source in libxml2 libavif libheif ffmpeg; do
  recipe=$(apt_sources source --print-uris "$source" && declare -f with_cmake "build_$source")
  recipe+=$'\n'"$CFLAGS $LDFLAGS"
  [[ $recipe != "$(cat "$prefix/sources/$source/recipe" 2>/dev/null)" ]] || continue
  echo "Building $source for the wheel; its log is $work/$source/log" >&2
  rm -rf "${work:?}/$source"
  mkdir "$work/$source"
  cd "$work/$source"
  apt_sources source --download-only "$source"
  dpkg-source --extract ./*.dsc tree >log 2>&1
  cd tree
  "build_$source" >>../log 2>&1
  install -D -m 644 -t "$prefix/sources/$source" debian/copyright
  dpkg-parsechangelog --show-field Version >"$prefix/sources/$source/version"
  echo "$recipe" >"$prefix/sources/$source/recipe"
done
