names = ['graph', 'interpreter']
