# Shared by scripts/try-install and scripts/tutorial, which set $work to a temporary folder.

fail() { echo "$*" >&2; exit 1; }

free_port() { python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])'; }

# A local repository that has everything of the usual one but Semel, to spare the downloads.
new_repository() {
  repository=$(mktemp -d "$work/repository.XXXX")
  mkdir "$repository/dev"
  for folder in "$HOME"/.m2/repository/*/ "$HOME"/.m2/repository/dev/*/; do
    name=${folder#"$HOME"/.m2/repository/}
    case $name in dev/ | dev/semel/ | *'*'*) ;; *) ln -s "$folder" "$repository/${name%/}" ;; esac
  done
}
