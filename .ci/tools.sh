# What the scripts in this folder share.

as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo -E "$@"; fi; }

apt_install() {
    as_root apt-get update -qq
    DEBIAN_FRONTEND=noninteractive as_root apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}

need_uv() {
    if ! command -v uv >/dev/null; then
        local tools
        tools="$(mktemp -d)"
        python3 -m pip install --quiet --target "$tools" uv
        PATH="$tools/bin:$PATH"
    fi
}

conda_python() { # VERSION FOLDER [micromamba's options]
    micromamba create --yes --quiet --override-channels -c conda-forge --prefix "$2" "${@:3}" "python=$1"
}
