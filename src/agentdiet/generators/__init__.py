"""Tools that write instruction files from sources of their own. None of them is ever run."""

RULER, RULESYNC = ".ruler", ".rulesync"
BOOST_CONFIG, BOOST_GUIDELINES = "boost.json", ".ai/guidelines"
# Each generator's module, which is imported only for a repository that has one of these paths.
MODULES = {
    "ruler": (RULER,),
    "rulesync": (RULESYNC,),
    "laravel_boost": (BOOST_CONFIG, BOOST_GUIDELINES),
}
