require('bicameral').register()
