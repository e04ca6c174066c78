# docs/deployment.md tells how to run the image.
ARG BASE=debian:bookworm-slim

FROM ${BASE} AS toolchain
WORKDIR /src
RUN dpkg-query -W -f '${Package}\n' >/base-packages.txt
COPY scripts/common.sh scripts/packages.txt scripts/
RUN ["bash", "-c", "set -e; source scripts/common.sh; install_packages build package image"]

FROM toolchain AS build
COPY . .
RUN --mount=type=cache,target=/var/cache/ccache CCACHE_DIR=/var/cache/ccache scripts/package /out

FROM build AS runtime
RUN deploy/image/collect /out/*.deb /runtime /base-packages.txt

# docker build --target deb --output . .
FROM scratch AS deb
COPY --from=build /out/ /

FROM ${BASE}
COPY --from=runtime /runtime/ /
# GStreamer could not save its list of plugins on a read-only file system, so it is made here.
ENV GST_REGISTRY=/var/cache/gstreamer-registry.bin
RUN ldconfig && gst-inspect-1.0 rankmask >/dev/null && chmod 644 "$GST_REGISTRY" && \
    useradd --uid 10001 --user-group --home-dir /nonexistent --shell /usr/sbin/nologin rankmask && \
    install -d -o rankmask -g rankmask -m 700 /var/lib/rankmask
ENV GST_REGISTRY_UPDATE=no \
    RANKMASK_GRPC=0.0.0.0:50051 \
    RANKMASK_HTTP=0.0.0.0:8080 \
    RANKMASK_MAKE_TOKEN=true \
    RANKMASK_STATE_DIR=/var/lib/rankmask
USER 10001:10001
VOLUME /var/lib/rankmask
EXPOSE 8080 50051
HEALTHCHECK --interval=30s --timeout=15s --start-period=30s CMD ["rankmask", "health"]
ENTRYPOINT ["rankmask"]
CMD ["serve", "--camera", "demo=demo://"]
