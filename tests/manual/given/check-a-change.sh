# shellcheck source=/dev/null
source "$SOURCE/tests/manual/repository.sh"
mkdir old new
cp /bin/true old/app
cp /bin/true new/app
