FROM scratch
USER shop
