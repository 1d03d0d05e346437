# shellcheck source=/dev/null
source "$SOURCE/tests/manual/repository.sh"
