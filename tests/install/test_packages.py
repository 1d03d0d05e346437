"""The .deb, the source archive, and that source as a part of another CMake project."""

import re

from harness import BUILD, ROOT, sizes
from user import PROGRAM, UserCase

# Each module as one file, and not optimised.
HASTY = """-DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0 -DCMAKE_C_COMPILER_LAUNCHER='sh;-c;exec "$@" -O0;sh'"""


class Packages(UserCase):
    def test_deb(self):
        self.execute("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", self.folder)
        package, = self.folder.glob("stint_*.deb")
        self.assertRegex(self.execute("dpkg-deb", "--field", package, "Depends").stdout, "libc6.*libpcre2")
        self.execute("dpkg-deb", "--extract", package, "root")
        self.write("program.c", PROGRAM)
        self.shell("cc program.c $(pkg-config --cflags --libs stint)",
                   env={"PKG_CONFIG_PATH": str(next(self.folder.glob("root/**/pkgconfig")))})
        self.assertIn("inner", self.execute("root/usr/bin/stint", "run", "./a.out").stderr)
        self.assertTrue((self.folder / "root/usr/share/man/man1/stint.1").exists())

    @sizes(HASTY, "")
    def test_fetch_content_builds_the_library_alone(self, options):
        """With musl, whose compiler sees none of the libraries that the command needs."""
        self.execute("cpack", "--config", BUILD / "CPackSourceConfig.cmake", "-B", self.folder)
        archive, = self.folder.glob("stint-*.tar.gz")
        self.assertNotRegex(self.execute("tar", "tf", archive).stdout, r"/\.git/|CMakeCache|node_modules|\.pyc")
        self.shell(f"""mkdir source; cd source; tar xf {archive} --strip-components=1; git init -q -b main; git add .
                       git -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit -qm all""")
        fetch = re.search(r"(?s)include\(FetchContent\).*?(?=```)", (ROOT / "docs/install.md").read_text())[0]
        self.write("user/program.c", PROGRAM)
        self.write("user/CMakeLists.txt", f"""
            cmake_minimum_required(VERSION 3.21)
            project(user C)
            {fetch.replace("/path/to/stint", f"{self.folder}/source")}
            set_target_properties(stint_os PROPERTIES UNITY_BUILD OFF) # musl lacks what some of its files call
            add_executable(shared program.c)
            target_link_libraries(shared PRIVATE stint::stint)
            add_executable(static program.c)
            target_link_libraries(static PRIVATE stint::static)""")
        self.shell(f"""cmake -S user -B build -G Ninja -DCMAKE_C_COMPILER=musl-gcc -DCMAKE_C_FLAGS=-Ofast \
                          -DCMAKE_DISABLE_FIND_PACKAGE_PkgConfig=ON {options}
                      cmake --build build
                      cmake --install build --prefix installed""")
        self.assert_profiles("build/shared")
        self.assert_profiles("build/static")
        self.assertFalse((self.folder / "installed").exists())
